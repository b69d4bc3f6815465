package gate

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"ocena"
	"ocena/internal/base/stats"
	"ocena/internal/engine/summary"
)

var runs = flag.Int("runs", 0, "print the manual's table, from this many simulated runs for each figure")

// Regression is a suite with its baseline.
type Regression struct {
	Cases    []ocena.Case
	Baseline map[string]stats.Tally
	Recorded bool
}

func (r *Regression) gate() *Gate {
	return &Gate{Baseline: &Baseline{Tallies: r.Baseline}, Recorded: r.Recorded}
}

func (r *Regression) Next(results []ocena.Result) []string {
	return r.gate().Next(summary.Of(r.Cases, results))
}

// play drives the gate as the runner does, and returns its exit code and all results.
func play(r *Regression, try func(c, n int) ocena.Outcome) (int, []ocena.Result) {
	var results []ocena.Result
	tried, index := make([]int, len(r.Cases)), map[string]int{}
	run := func(c int, role ocena.Role) {
		tried[c]++
		results = append(results, ocena.Result{CaseID: r.Cases[c].ID, N: tried[c], Role: role, Outcome: try(c, tried[c])})
	}
	for c := range r.Cases {
		index[r.Cases[c].ID] = c
		for range max(1, r.Cases[c].Repeat) {
			run(c, ocena.Counted)
		}
	}
	for wave := r.Next(results); len(wave) > 0; wave = r.Next(results) {
		for _, id := range wave {
			run(index[id], ocena.Confirmation)
		}
	}
	exit, _ := deciding(r.gate().findings(summary.Of(r.Cases, results)))
	return exit, results
}

// typical has 48 solid cases, 10 that pass 50% to 90% of the time, and 2 that fail.
func typical(random *rand.Rand) []float64 {
	rates := slices.Repeat([]float64{1}, 48)
	for range 10 {
		rates = append(rates, 0.5+0.4*random.Float64())
	}
	return append(rates, 0, 0)
}

// flaky draws the rates of tau-bench's 50 airline tasks, of which gpt-4o passed
// 14 never in four trials, 12 once, 10 twice, 4 three times and 10 always.
func flaky(random *rand.Rand) (rates []float64) {
	for passes, tasks := range []int{14, 12, 10, 4, 10} {
		for range tasks {
			rates = append(rates, distuv.Beta{Alpha: 0.64 + float64(passes), Beta: 0.88 + 4 - float64(passes), Src: random}.Rand())
		}
	}
	slices.Sort(rates)
	slices.Reverse(rates)
	return rates
}

// A change gives a case's new rate. Cases are in order, the most solid first.
type change func(c int, rate float64) float64

func setFirst(cases int, to float64) change {
	return func(c int, rate float64) float64 {
		if c < cases {
			return to
		}
		return rate
	}
}

func simulate(suite func(*rand.Rand) []float64, trials, runs int, changed change) (alarms, callsPerCase float64) {
	random := rand.New(rand.NewPCG(uint64(trials), 4))
	for range runs {
		rates := suite(random)
		r := &Regression{Baseline: map[string]stats.Tally{}}
		for c, rate := range rates {
			tally := stats.Tally{Trials: trials}
			for range trials {
				if random.Float64() < rate {
					tally.Passed++
				}
			}
			r.Cases, r.Baseline[strconv.Itoa(c)] = append(r.Cases, ocena.Case{ID: strconv.Itoa(c)}), tally
		}
		exit, results := play(r, func(c, _ int) ocena.Outcome {
			if random.Float64() < changed(c, rates[c]) {
				return ocena.Pass
			}
			return ocena.Fail
		})
		if exit != Holds {
			alarms++
		}
		callsPerCase += float64(len(results)) / float64(len(rates))
	}
	return alarms / float64(runs), callsPerCase / float64(runs)
}

func TestSimulations(t *testing.T) {
	table := []string{"| Suite, baseline trials | False alarms | Calls a case, unchanged | One solid case broken | One at 20% | Eight at 50% | Every rate x0.75 |",
		"|---|---|---|---|---|---|---|"}
	for s, suite := range []func(*rand.Rand) []float64{typical, flaky} {
		for _, trials := range []int{1, 3, 10} {
			name := fmt.Sprintf("%s, %d", []string{"typical", "flaky"}[s], trials)
			falseAlarms, calls := simulate(suite, trials, max(*runs, 300), setFirst(0, 0))
			caught, _ := simulate(suite, trials, max(*runs, 60), setFirst(1, 0))
			if name != "flaky, 1" && (falseAlarms > 0.05 || caught < 0.95 || calls > 1.2) {
				t.Errorf("%s: false alarms %.3f, caught %.3f, calls a case %.3f", name, falseAlarms, caught, calls)
			}
			row := fmt.Sprintf("| %s | %.1f%% | %.2f | %.1f%% |", name, 100*falseAlarms, calls, 100*caught)
			for _, changed := range []change{setFirst(1, 0.2), setFirst(8, 0.5), func(_ int, rate float64) float64 { return 0.75 * rate }} {
				caught, _ := simulate(suite, trials, *runs, changed)
				row += fmt.Sprintf(" %.0f%% |", 100*caught)
			}
			table = append(table, row)
		}
	}
	if *runs > 0 {
		fmt.Println(strings.Join(table, "\n"))
	}
}

func TestCasesThatTurnFlakyAreMostlyCaught(t *testing.T) {
	if caught, _ := simulate(typical, 10, 100, setFirst(8, 0.5)); caught < 0.7 {
		t.Errorf("caught %.2f", caught)
	}
}
