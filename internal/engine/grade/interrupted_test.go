package grade

import (
	"context"
	"testing"

	"ocena"
)

func TestAScriptThatWasCutOffIsLeftForAResume(t *testing.T) {
	g, _, _ := ladder(nil, nil)
	c, trial := &ocena.Case{ID: "c", Checks: ocena.Checks{Script: []string{"true"}}}, answered("hello")
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if g.Check(interrupted, c, trial); trial.Outcome != ocena.Pending || len(trial.Verdicts) != 0 {
		t.Errorf("got %+v", trial)
	}
}

func TestAnAuditThatErredIsTriedAgainOnlyByAResume(t *testing.T) {
	g, _, _ := ladder(map[string]string{"a": "pass"}, map[string]string{"a": "error"})
	c, trial := rubric("a"), answered("hello")
	var first, resumed Audit
	if err := g.Judge(t.Context(), c, trial); err != nil {
		t.Fatal(err)
	}
	first.Observe(trial)
	if err := g.Audit(t.Context(), c, trial, first.Next(false)[0].Criteria); err != nil {
		t.Fatal(err)
	}
	first.Observe(trial)
	resumed.Observe(trial)
	if same, later := first.Next(false), resumed.Next(false); len(same) != 0 || len(later) != 1 {
		t.Errorf("the same process would audit %v, and a resume %v", same, later)
	}
}
