package calibrate

import (
	"fmt"
	"testing"

	"ocena"
	"ocena/internal/engine/review"
)

func TestAGainMustBeBeyondNoise(t *testing.T) {
	// Every label is a pass.
	type group struct {
		n             int
		without, with ocena.Outcome
		caseID        string
		chance        float64
	}
	fixed := func(n int) group { return group{n, ocena.Fail, ocena.Pass, "", 1} }
	broke := func(n int) group { return group{n, ocena.Pass, ocena.Fail, "", 1} }
	for want, groups := range map[string][]group{
		"5 0 0 0.0625 noise":   {fixed(5), {20, ocena.Pass, ocena.Pass, "", 1}},
		"7 0 0 0.0156 better":  {fixed(7)},
		"9 2 0 0.0654 noise":   {fixed(9), broke(2)},
		"0 7 0 0.0156 worse":   {broke(7)},
		"20 0 0 1.0000 noise":  {{20, ocena.Fail, ocena.Pass, "one-case", 1}},
		"0 0 20 1.0000 noise":  {{20, ocena.Error, ocena.Pass, "", 1}},
		"7 0 9 0.0156 noise":   {fixed(7), {9, ocena.Pass, ocena.Error, "", 1}},
		"12 1 0 0.0034 noise":  {fixed(12), {1, ocena.Pass, ocena.Fail, "", 0.01}},
		"12 1 0 0.0034 better": {fixed(12), broke(1)},
	} {
		var questions []review.Question
		without, with := new(Calibration), new(Calibration)
		for _, g := range groups {
			for range g.n {
				label := &review.Label{ID: fmt.Sprint(len(questions)), Case: g.caseID, Verdict: review.Pass, Chance: &g.chance}
				questions = append(questions, review.Question{Label: label})
				for c, outcome := range map[*Calibration]ocena.Outcome{without: g.without, with: g.with} {
					c.outcomes = append(c.outcomes, outcome)
					if outcome == ocena.Pass {
						c.Rate += label.Weight() / 1000
					}
				}
			}
		}
		w := compareGuidance(questions, without, with)
		if got := fmt.Sprintf("%d %d %d %.4f %s", w.Fixed, w.Broke, w.Unpaired, w.P, w.Change); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
