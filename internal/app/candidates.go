package app

import (
	"context"
	"errors"
	"slices"

	"ocena"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// showsJudge reports whether a run had a judge, and a fair set of answers to
// measure it on. Those of --failed were chosen by its own verdicts.
func showsJudge(run *store.Run) bool {
	return run.Kind != store.KindBisect && run.Options.IDs == nil && slices.ContainsFunc(run.Fingerprint, store.Part.IsJudge)
}

// candidates lists the run's distinct judged answers, with what they lack of
// labels. While fewer than wanted lack any, the agent's earlier runs add their
// answers to the same cases and criteria.
func (a *App) candidates(ctx context.Context, run *store.Run, wanted int) ([]review.Candidate, error) {
	policy, policyErr := a.Redaction()
	labels, labelsErr := review.Labels(a.Project)
	cases, casesErr := run.Store().Cases(ctx, run)
	earlier, err := run.Store().Runs(ctx, store.Filter{Agent: run.Agent, Before: run, Finished: true, Limit: 50})
	if err := errors.Join(policyErr, labelsErr, casesErr, err); err != nil {
		return nil, err
	}
	criteria := map[string][]ocena.Criterion{}
	for i := range cases {
		criteria[cases[i].ID] = cases[i].Criteria()
	}
	var candidates []review.Candidate
	index, seen := review.ByAnswer(labels), map[string]bool{}
	gather := func(from *store.Run) error {
		return eachAnswer(ctx, from, func(c *ocena.Case, t *ocena.Trial) error {
			if !t.Judged() || !slices.Equal(c.Criteria(), criteria[c.ID]) {
				return nil
			}
			blanks, _, err := review.Blanks(policy, c, t.Transcript)
			if err != nil || seen[blanks[0].ID] {
				return err
			}
			seen[blanks[0].ID] = true
			candidate := review.Candidate{RunID: from.ID, CaseID: c.ID, N: t.N, Answer: blanks[0].Answer, Passed: t.Outcome == ocena.Pass}
			for i, given := range index.Given(candidate.Answer, c) {
				if given == nil {
					candidate.Open = append(candidate.Open, blanks[i].Origin.Criterion)
				} else if given[0].Chance != nil {
					candidate.Drawn = true
				}
			}
			if candidates = append(candidates, candidate); candidate.Open != nil {
				wanted--
			}
			return nil
		})
	}
	err = gather(run)
	for _, from := range earlier {
		if err == nil && wanted > 0 && showsJudge(from) {
			err = gather(from)
		}
	}
	return candidates, err
}

// eachAnswer reads the counted trials that hold a whole answer to a case with a rubric.
func eachAnswer(ctx context.Context, run *store.Run, each func(*ocena.Case, *ocena.Trial) error) error {
	s := run.Store()
	cases, err := s.Cases(ctx, run)
	for i := range cases {
		c := &cases[i]
		for n := 1; err == nil && n <= c.Repeat && len(c.Criteria()) > 0; n++ {
			var trial *ocena.Trial
			if trial, err = s.Trial(ctx, run, c.ID, n); errors.Is(err, store.ErrNotFound) {
				err = nil
			} else if err == nil && answered(c, trial) {
				err = each(c, trial)
			}
		}
	}
	return err
}
