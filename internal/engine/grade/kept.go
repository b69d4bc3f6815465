package grade

import (
	"context"
	"encoding/json"
	"slices"

	"ocena"
	"ocena/internal/base/secret"
	"ocena/internal/parts/check"
)

// keep gives the verdicts that a trial keeps from an earlier run, the scores
// that were printed with them, and what is then left of its case to check.
func (g *Grader) keep(
	ctx context.Context, c *ocena.Case, t *ocena.Trial, checked map[int]bool,
) (rest *ocena.Case, kept []ocena.Verdict, scores []ocena.Score) {
	if g.Kept == nil {
		return c, nil, nil
	}
	kept, scores, err := g.Kept(ctx, c, t.N)
	if err != nil {
		unmeasured(t, "script:error", "the stored verdicts cannot be read: "+err.Error())
	}
	rest = withoutKept(c, kept)
	scores = slices.DeleteFunc(scores, func(s ocena.Score) bool {
		return !slices.ContainsFunc(kept, func(v ocena.Verdict) bool { return v.Criterion == s.Name && v.Turn == 0 })
	})
	return rest, slices.DeleteFunc(kept, func(v ocena.Verdict) bool { return checked[v.Turn] }), scores
}

// withoutKept is the case less the scripts whose verdicts a trial keeps from an earlier run.
func withoutKept(c *ocena.Case, kept []ocena.Verdict) *ocena.Case {
	if len(kept) == 0 {
		return c
	}
	strip := func(checks *ocena.Checks, turn int) {
		criterion := check.ScriptCriterion(checks.Script)
		if slices.ContainsFunc(kept, func(v ocena.Verdict) bool { return v.Criterion == criterion && v.Turn == turn }) {
			checks.Script = nil
		}
	}
	rest := *c
	strip(&rest.Checks, 0)
	rest.Turns = slices.Clone(c.Turns)
	for i := range rest.Turns {
		strip(&rest.Turns[i].Checks, i+1)
	}
	if c.Defaults != nil {
		rest.Defaults = new(*c.Defaults)
		strip(rest.Defaults, 0)
	}
	return &rest
}

// doubtSecrets keeps a regrade from passing a trial that failed while it held a secret.
// Its transcript has today's value in that place, which may not be what the agent said.
func (g *Grader) doubtSecrets(ctx context.Context, c *ocena.Case, t *ocena.Trial) {
	if g.Failed == nil || g.Secrets == nil || !allPass(t.Verdicts) {
		return
	}
	hidden, _ := json.Marshal(secret.HideExactly(g.Secrets, t.Transcript)) // it was read from JSON
	if !secret.HasMark(string(hidden)) {
		return
	}
	failed, err := g.Failed(ctx, c, t.N)
	if err != nil {
		unmeasured(t, "transcript:secret", "the stored verdicts cannot be read: "+err.Error())
	} else if len(failed) > 0 {
		unmeasured(t, "transcript:secret", failed[0].Criterion+" failed on a reply that held a secret, "+
			"whose value may have changed since; run the agent again")
	}
}
