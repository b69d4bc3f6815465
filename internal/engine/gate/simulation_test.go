package gate

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"ocena"
)

var runs = flag.Int("runs", 0, "print the manual's table, from this many simulated runs for each figure")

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

type simulated struct {
	name         string
	rates        func(*rand.Rand) []float64
	checks, tags int
}

var simulatedSuites = []simulated{{"typical", typical, 1, 0}, {"flaky", flaky, 1, 0}, {"five checks, ten tags", typical, 5, 10}}

// passing is an agent whose cases pass at these rates. A case's checks fail
// apart from each other, and equally often, which hides a fall best.
func passing(random *rand.Rand, rates []float64, checks int) agent {
	return func(c, _ int) string {
		letters := make([]byte, checks)
		for i := range letters {
			letters[i] = 'f'
			if random.Float64() < math.Pow(rates[c], 1/float64(checks)) {
				letters[i] = 'p'
			}
		}
		return string(letters)
	}
}

// A change gives the rates before and after it. Cases are in order, the most solid first.
type change func(rates []float64) (before, after []float64)

func setFirst(cases int, to float64) change {
	return func(rates []float64) (before, after []float64) {
		return rates, append(slices.Repeat([]float64{to}, cases), rates[cases:]...)
	}
}

func breakOneAt(rate float64) change {
	return func(rates []float64) (before, after []float64) {
		return append([]float64{rate}, rates[1:]...), append([]float64{0}, rates[1:]...)
	}
}

func scale(by float64) change {
	return func(rates []float64) (before, after []float64) {
		for _, rate := range rates {
			after = append(after, by*rate)
		}
		return rates, after
	}
}

// simulate makes so many runs against each of so many accepted baselines. It
// returns each baseline's share of runs that did not hold, and the calls a case.
func (s simulated) simulate(trials, baselines, runs int, changed change) (alarms []float64, callsPerCase float64) {
	random := rand.New(rand.NewPCG(uint64(trials), 4))
	var cases []ocena.Case
	for range baselines {
		before, after := changed(s.rates(random))
		if cases == nil {
			cases = suiteOf(len(before), s.checks, s.tags)
		}
		g := against(accepted(cases, trials, passing(random, before, s.checks)), cases, false)
		red := 0
		for range runs {
			decision, calls := play(g, cases, passing(random, after, s.checks))
			if decision.Exit != Holds {
				red++
			}
			callsPerCase += float64(calls) / float64(len(cases)*baselines*runs)
		}
		alarms = append(alarms, float64(red)/float64(runs))
	}
	return alarms, callsPerCase
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value / float64(len(values))
	}
	return sum
}

// With the few runs of an ordinary test, a figure may miss its target by three standard errors.
func margin(target float64, n int) float64 {
	if *runs > 0 {
		return 0
	}
	return 3 * math.Sqrt(target*(1-target)/float64(n))
}

func TestSimulations(t *testing.T) {
	table := []string{
		"| Suite, accepted trials | False alarms | Unluckiest twentieth | Calls a case | A solid case broken | An 80% case broken | One at 20% | Eight at 50% | Every rate x0.75 |",
		"|---|---|---|---|---|---|---|---|---|",
	}
	n := max(*runs, 40)
	for _, s := range simulatedSuites {
		for _, trials := range []int{10, 3} {
			if trials == 3 && *runs == 0 {
				continue
			}
			name := fmt.Sprintf("%s, %d", s.name, trials)
			baselines, each := max(*runs/10, 40), max(*runs/40, 3)
			alarms, calls := s.simulate(trials, baselines, each, setFirst(0, 0))
			if trials == 10 && (mean(alarms) > 0.05+margin(0.05, baselines) || calls > 1.3+margin(0.05, baselines)/2) {
				t.Errorf("%s: false alarms %.3f, at %.3f calls a case", name, mean(alarms), calls)
			}
			slices.Sort(alarms)
			row := fmt.Sprintf("| %s | %.1f%% | %.0f%% | %.2f |", name, 100*mean(alarms), 100*mean(alarms[baselines-baselines/20:]), calls)
			eight := map[bool]float64{true: 0.7, false: 0.9}[s.name == "flaky"]
			for i, target := range []struct {
				change change
				caught float64
			}{{setFirst(1, 0), 0.99}, {breakOneAt(0.8), 0.95}, {setFirst(1, 0.2), 0.6}, {setFirst(8, 0.5), eight}, {scale(0.75), 0.6}} {
				alarms, _ := s.simulate(trials, n, 1, target.change)
				if caught := mean(alarms); trials == 10 && caught < target.caught-margin(target.caught, n) {
					t.Errorf("%s: change %d is caught in %.3f of the runs, want %.2f", name, i+1, caught, target.caught)
				}
				row += fmt.Sprintf(" %.1f%% |", 100*mean(alarms))
			}
			table = append(table, row)
		}
	}
	if *runs > 0 {
		fmt.Println(strings.Join(table, "\n"))
	}
}

func TestSimulationsOfSlowDecay(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 70))
	cases := suiteOf(30, 1, 0)
	g := against(accepted(cases, 10, func(int, int) string { return "p" }), cases, false)
	lowest := 100
	for range max(*runs, 10) {
		for percent := 98; percent >= 20; percent -= 2 {
			rates := slices.Repeat([]float64{float64(percent) / 100}, len(cases))
			if decision, _ := play(g, cases, passing(random, rates, 1)); decision.Exit == Holds {
				lowest = min(lowest, percent)
			}
		}
	}
	if t.Logf("the lowest rate that was ever green is %d%%", lowest); lowest < 70 {
		t.Fail()
	}
}
