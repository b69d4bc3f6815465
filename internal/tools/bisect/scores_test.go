package bisect

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"

	"ocena/internal/base/stats"
)

// scoring is an agent that passes every trial, with a score that falls by so much at the culprit.
func scoring(random *rand.Rand, culprit int, fall float64) Try {
	return func(_ context.Context, sha string, ids []string, trials int) (map[string]Outcomes, error) {
		commit, _ := strconv.Atoi(sha)
		mean := 0.6 - fall*float64(min(1, commit/culprit))
		all := map[string]Outcomes{}
		for _, id := range ids {
			values := make([]float64, trials)
			for i := range values {
				values[i] = min(1, max(0, mean+0.2*random.NormFloat64()))
			}
			all[id] = Outcomes{Tally: stats.Tally{Passed: trials, Trials: trials}, Scores: map[string][]float64{"recall": values}}
		}
		return all, nil
	}
}

func TestSimulationsOfAScore(t *testing.T) {
	const runs = 200
	random := rand.New(rand.NewPCG(9, 1))
	ids := make([]string, 100)
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	var right, wrong, trials, blamedNoise float64
	for run := range runs {
		culprit := 1 + run%32
		if _, err := Search(t.Context(), line(32), nil, ids, scoring(random, culprit, 0)); err == nil {
			blamedNoise++
		} else if !errors.Is(err, ErrNoRegression) && !errors.Is(err, ErrUnsettled) && !errors.Is(err, ErrUnconfirmed) {
			t.Fatal(err)
		}
		r, err := Search(t.Context(), line(32), nil, ids, scoring(random, culprit, 0.1))
		if err != nil || r.FirstBad == nil {
			continue
		}
		trials += float64(r.Trials)
		if *r.FirstBad == strconv.Itoa(culprit) && r.Culprits[0].Scores[0] == "recall" {
			right++
		} else {
			wrong++
		}
	}
	t.Logf("right %.1f%%, wrong %.1f%%, %.0f trials", 100*right/runs, 100*wrong/runs, trials/(right+wrong))
	if right < 0.85*runs || wrong > 0.03*runs || blamedNoise > 0 {
		t.Errorf("of %d searches, %.0f were right and %.0f wrong, and %.0f blamed a commit for noise", runs, right, wrong, blamedNoise)
	}
}
