package diff

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// noisyRun has 60 cases that pass four times in five, and three scores of which the first is lowered by fall.
func noisyRun(random *rand.Rand, fall float64) *summary.Run {
	cases, results := make([]ocena.Case, 60), make([]ocena.Result, 60)
	for i := range cases {
		cases[i].ID = strconv.Itoa(i)
		results[i] = ocena.Result{CaseID: cases[i].ID, N: 1, Outcome: ocena.Pass}
		if random.IntN(5) == 0 {
			results[i].Outcome = ocena.Fail
		}
		for _, name := range []string{"a", "b", "c"} {
			results[i].Scores = append(results[i].Scores, ocena.Score{Name: name, Value: 0.3 + 0.6*random.Float64()})
		}
		results[i].Scores[0].Value -= fall
	}
	return &summary.Run{Run: &store.Run{Kind: store.KindAdopted}, Summary: summary.Of(cases, results)}
}

func TestManyComparisonsRaiseFewFalseAlarms(t *testing.T) {
	const rounds = 300
	random := rand.New(rand.NewPCG(1, 2))
	alarms, unadjusted := 0, 0
	for range rounds {
		runs := make([]*summary.Run, 5)
		for i := range runs {
			runs[i] = noisyRun(random, 0)
		}
		alarm, low := false, false
		for _, standing := range LineupOf(runs).Standings[1:] {
			for _, shift := range append(standing.Scores, standing.PassRate) {
				alarm = alarm || shift.Verdict != WithinNoise
				low = low || shift.P <= significance
			}
		}
		if alarm {
			alarms++
		}
		if low {
			unadjusted++
		}
	}
	t.Logf("%d of %d lineups raise a false alarm, and %d without the adjustment", alarms, rounds, unadjusted)
	// 24 is the 99th percentile at 5%.
	if alarms > 24 || unadjusted < 60 {
		t.Errorf("%d false alarms, and %d without the adjustment", alarms, unadjusted)
	}
}

func TestOnlyTheScoreThatFellIsWorse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	standing := LineupOf([]*summary.Run{noisyRun(random, 0), noisyRun(random, 0.2)}).Standings[1]
	for name, want := range map[string]Verdict{"a": Worse, "b": WithinNoise, "c": WithinNoise} {
		if got := standing.Score(name); got.Verdict != want {
			t.Errorf("score %s: %+v", name, got)
		}
	}
}
