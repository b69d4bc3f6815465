package gate

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"ocena"
	"ocena/internal/base/stats"
	"ocena/internal/engine/summary"
)

func TestOneCaseAgainstItsBaseline(t *testing.T) {
	solid, letters := stats.Tally{Passed: 3, Trials: 3}, map[byte]ocena.Outcome{'p': ocena.Pass, 'f': ocena.Fail, 'e': ocena.Error}
	for name, c := range map[string]struct {
		before   stats.Tally
		def      ocena.Case
		recorded bool
		// outcomes has a letter a trial, and its last goes on for ever.
		outcomes     string
		exit, trials int
	}{
		"passes":                        {before: solid, outcomes: "p", exit: Holds, trials: 1},
		"a blip":                        {before: solid, outcomes: "ffp", exit: Holds, trials: 3},
		"broken":                        {before: solid, outcomes: "f", exit: Fails, trials: 9},
		"one baseline trial":            {before: stats.Tally{Passed: 1, Trials: 1}, outcomes: "f", exit: Fails, trials: 20},
		"nearly broken":                 {before: stats.Tally{Passed: 10, Trials: 10}, outcomes: "fffpf", exit: Fails, trials: 6},
		"always failed":                 {before: stats.Tally{Trials: 3}, outcomes: "f", exit: Holds, trials: 1},
		"an error, then a pass":         {before: solid, outcomes: "ep", exit: Holds, trials: 2},
		"only errors":                   {before: solid, outcomes: "e", exit: Undecided, trials: 3},
		"errors in confirmation":        {before: solid, outcomes: "fe", exit: Undecided, trials: 4},
		"broken, were the error a pass": {before: solid, outcomes: "fef", exit: Fails, trials: 15},
		"new and failing":               {outcomes: "f", exit: Fails, trials: 10},
		"new and flaky":                 {outcomes: "fp", exit: Holds, trials: 2},
		"known failure":                 {def: ocena.Case{KnownFailure: "later"}, outcomes: "f", exit: Holds, trials: 1},
		"known failure's error":         {def: ocena.Case{KnownFailure: "later"}, outcomes: "e", exit: Undecided, trials: 1},
		"must_pass is not retried":      {before: solid, def: ocena.Case{MustPass: true}, outcomes: "fp", exit: Fails, trials: 1},
		"recorded, too few":             {before: solid, recorded: true, outcomes: "f", exit: Undecided, trials: 1},
		"recorded, enough":              {before: solid, def: ocena.Case{Repeat: 9}, recorded: true, outcomes: "f", exit: Fails, trials: 9},
		"recorded and new":              {recorded: true, outcomes: "f", exit: Fails, trials: 1},
	} {
		c.def.ID = "it"
		r := &Regression{Cases: []ocena.Case{c.def, {ID: "other"}}, Baseline: map[string]stats.Tally{"it": c.before, "other": solid}, Recorded: c.recorded}
		exit, results := play(r, func(i, n int) ocena.Outcome {
			if i == 1 {
				return ocena.Pass
			}
			return letters[c.outcomes[min(n, len(c.outcomes))-1]]
		})
		if exit != c.exit || len(results)-1 != c.trials {
			t.Errorf("%s: exit %d after %d trials, want %d after %d", name, exit, len(results)-1, c.exit, c.trials)
		}
	}
}

// The noise of the other cases hides these from the test on the whole suite.
func TestOneCaseAmidNoise(t *testing.T) {
	for name, c := range map[string]struct {
		before               stats.Tally
		passes, trials, exit int
	}{
		"it mostly passed, and now never does": {stats.Tally{Passed: 7, Trials: 10}, 0, 20, Fails},
		"a live run would try it again":        {stats.Tally{Passed: 10, Trials: 10}, 1, 4, Undecided},
	} {
		r := &Regression{Cases: []ocena.Case{{ID: "it", Repeat: c.trials}}, Baseline: map[string]stats.Tally{"it": c.before}, Recorded: true}
		for i := range 40 {
			r.Cases, r.Baseline[strconv.Itoa(i)] = append(r.Cases, ocena.Case{ID: strconv.Itoa(i), Repeat: 10}), stats.Tally{Passed: 5, Trials: 10}
		}
		if exit, _ := play(r, func(i, n int) ocena.Outcome {
			if (i == 0 && n <= c.passes) || (i > 0 && n <= 5) {
				return ocena.Pass
			}
			return ocena.Fail
		}); exit != c.exit {
			t.Errorf("%s: exit %d, want %d", name, exit, c.exit)
		}
	}
}

func TestErrorsNeverDecide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exits := map[int]int{}
	for range 400 {
		r := &Regression{Baseline: map[string]stats.Tally{}}
		rates, errorRate := make([]float64, 12), 0.2*random.Float64()
		for i := range rates {
			trials := random.IntN(6)
			rates[i] = []float64{1, 1, 1, 1, 1, 1, 0.8, 0.8, 0.5, 0.5, 0.5, 0}[random.IntN(12)]
			r.Cases = append(r.Cases, ocena.Case{ID: strconv.Itoa(i)})
			r.Baseline[strconv.Itoa(i)] = stats.Tally{Passed: trials, Trials: trials}
		}
		exit, results := play(r, func(c, _ int) ocena.Outcome {
			if random.Float64() < errorRate {
				return ocena.Error
			} else if random.Float64() < rates[c] {
				return ocena.Pass
			}
			return ocena.Fail
		})
		exits[exit]++
		for i := range results {
			if results[i].Outcome == ocena.Error {
				results[i].Outcome = map[int]ocena.Outcome{Holds: ocena.Fail, Fails: ocena.Pass, Undecided: ocena.Error}[exit]
			}
		}
		if again, why := deciding(r.gate().findings(summary.Of(r.Cases, results))); again != exit {
			t.Fatalf("exit %d became %d with the errors taken against it: %v", exit, again, why)
		}
	}
	if len(exits) != 3 {
		t.Errorf("not every exit code came up: %v", exits)
	}
}

func TestAnAgentThatIsDownIsNotTriedAgain(t *testing.T) {
	r := &Regression{Baseline: map[string]stats.Tally{}}
	for i := range 20 {
		r.Cases, r.Baseline[strconv.Itoa(i)] = append(r.Cases, ocena.Case{ID: strconv.Itoa(i)}), stats.Tally{Passed: 3, Trials: 3}
	}
	if exit, results := play(r, func(int, int) ocena.Outcome { return ocena.Error }); exit != Undecided || len(results) != 20 {
		t.Errorf("exit %d after %d trials", exit, len(results))
	}
}
