package summary

import (
	"math"
	"testing"

	"ocena"
)

func scored(id string, n int, score ocena.Score) ocena.Result {
	score.Name = "s"
	return ocena.Result{CaseID: id, N: n, Outcome: ocena.Pass, Scores: []ocena.Score{score}}
}

func TestEachCaseWeighsTheSameInAScore(t *testing.T) {
	right := ocena.Score{Value: 1, Expected: "a", Given: "a"}
	confirmation := scored("once", 2, right)
	confirmation.Role = ocena.Confirmation
	s := Of([]ocena.Case{{ID: "thrice", Repeat: 3}, {ID: "once"}}, []ocena.Result{
		scored("thrice", 1, right), scored("thrice", 2, right), scored("thrice", 3, ocena.Score{Expected: "a", Given: "B"}),
		scored("once", 1, ocena.Score{Expected: "b", Given: "A"}), confirmation,
	})
	score := s.Scores["s"]
	if math.Abs(score.Mean-1.0/3) > 1e-12 || score.Cases != 2 {
		t.Errorf("got %+v, want a third over 2 cases", score)
	}
	if a := score.Classes["a"]; len(score.Classes) != 2 || a.Support != 1 || math.Abs(a.Precision-0.4) > 1e-12 {
		t.Errorf("got the classes %+v", score.Classes)
	}
	if want := (Confusion{Expected: "b", Predicted: "a", Count: 1}); score.Confusions[0] != want {
		t.Errorf("got the confusions %+v", score.Confusions)
	}
}

func TestAFieldCountsInTheCasesThatExpectIt(t *testing.T) {
	s := Of([]ocena.Case{{ID: "a", Repeat: 2}, {ID: "b"}}, []ocena.Result{
		scored("a", 1, ocena.Score{Matched: []string{"total", "tax"}}),
		scored("a", 2, ocena.Score{Matched: []string{"tax"}, Missed: []string{"total"}}),
		scored("b", 1, ocena.Score{Missed: []string{"total"}}),
	})
	fields := s.Scores["s"].Fields
	total := fields["total"]
	tax := fields["tax"]
	if total.Mean != 0.25 || total.Cases != 2 || tax.Mean != 1 || tax.Cases != 1 {
		t.Errorf("got %+v", fields)
	}
}

func TestATrialThatWasNotGradedLacksItsScores(t *testing.T) {
	defaults := &ocena.Checks{Scores: map[string]ocena.Scorer{"s": {JQ: "1"}}}
	cases := []ocena.Case{{ID: "a", Repeat: 3, Defaults: defaults}}
	s := Of(cases, []ocena.Result{scored("a", 1, ocena.Score{Value: 1}), {CaseID: "a", N: 2}})
	if score := s.Scores["s"]; score.Missing != 2 || score.CI95[0] > 1.0/3 {
		t.Errorf("got %+v, want 2 missing", score)
	}
}
