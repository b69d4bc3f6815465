package grade

import (
	"context"
	"errors"
	"slices"
	"sync"

	"ocena"
	"ocena/internal/judge"
	"ocena/internal/llm"
)

// Judge takes each criterion up the ladder and settles the trial. It goes on
// from the verdicts that the trial has, asking again only where there is none
// or an error. If it returns an error, the trial keeps what was learned, and
// stays Pending unless that settles it.
func (g *Grader) Judge(ctx context.Context, c *ocena.Case, t *ocena.Trial) error {
	if g.Check(ctx, c, t); ctx.Err() != nil || !passedChecks(t) {
		return ctx.Err()
	}
	return g.Climb(ctx, c, t)
}

// Climb is Judge without the checks, for measuring the judges themselves.
func (g *Grader) Climb(ctx context.Context, c *ocena.Case, t *ocena.Trial) error {
	distrusted := c.MustPass || g.Distrusted[c.ID] || t.Role == ocena.Confirmation
	return g.ask(c, t, g.criteria(c), func(q judge.Question, given []*ocena.Verdict) ([]ocena.Verdict, error) {
		strictOnly := distrusted || g.Cheap == nil
		for _, v := range given {
			if v.Counts() && v.Outcome != ocena.Error {
				return nil, nil
			}
			strictOnly = strictOnly || v.Judgement.Replaced
			v.Judgement.Replaced = true
		}
		var verdicts []ocena.Verdict
		if !strictOnly {
			var err error
			verdicts, err = verdictOf(ctx, g.Cheap, ocena.Cheap, q)
			if err != nil || (verdicts[0].Outcome == ocena.Pass && verdicts[0].Judgement.Confident) {
				return verdicts, err
			}
			verdicts[0].Judgement.Replaced = true
			q.Siblings = nil // the strict judge may not see the others
		}
		final, err := verdictOf(ctx, g.Strict, ocena.Strict, q)
		if err == nil && len(given) == 0 && strictOnly && g.Distrusted[c.ID] && !c.MustPass {
			verdicts = g.overturned(ctx, q, &final[0])
		}
		return append(verdicts, final...), err
	})
}

// overturned recalls the cheap pass, if any, that an earlier audit replaced with
// this very verdict. Were it left out, the audit's sample would move on to other
// answers, and a run whose answers all repeat would not be free.
func (g *Grader) overturned(ctx context.Context, q judge.Question, final *ocena.Verdict) []ocena.Verdict {
	cheap, ok := g.Cheap.(interface {
		Estimate(context.Context, judge.Question) judge.Estimate
	})
	if !ok || !final.Judgement.Cached || !cheap.Estimate(ctx, q).Cached {
		return nil
	}
	recalled, err := verdictOf(ctx, g.Cheap, ocena.Cheap, q)
	if err != nil || recalled[0].Outcome != ocena.Pass || !recalled[0].Judgement.Confident {
		return nil
	}
	recalled[0].Judgement.Replaced, final.Judgement.Audit = true, true
	return recalled
}

func passedChecks(t *ocena.Trial) bool {
	return t.Fault == nil &&
		!slices.ContainsFunc(t.Verdicts, func(v ocena.Verdict) bool { return v.Judgement == nil && v.Outcome != ocena.Pass })
}

// Audit puts the named criteria, which the cheap judge passed, to the strict
// judge, whose verdict replaces the cheap one. Where the strict judge gives
// none, the cheap one stands and the error is kept beside it.
func (g *Grader) Audit(ctx context.Context, c *ocena.Case, t *ocena.Trial, criteria []string) error {
	chosen := slices.DeleteFunc(g.criteria(c), func(one ocena.Criterion) bool { return !slices.Contains(criteria, one.Name) })
	return g.ask(c, t, chosen, func(q judge.Question, given []*ocena.Verdict) ([]ocena.Verdict, error) {
		standing := slices.IndexFunc(given, func(v *ocena.Verdict) bool { return v.Counts() && v.Judgement.Rung == ocena.Cheap })
		if standing < 0 {
			return nil, nil
		}
		verdicts, err := verdictOf(ctx, g.Strict, ocena.Strict, q)
		for _, v := range verdicts {
			v.Judgement.Audit, v.Judgement.Replaced = true, v.Outcome == ocena.Error
			given[standing].Judgement.Replaced = v.Outcome != ocena.Error
		}
		return verdicts, err
	})
}

// ask works on all criteria at once, each with the verdicts given on it so far,
// and adds the new verdicts in the criteria's order.
func (g *Grader) ask(c *ocena.Case, t *ocena.Trial, criteria []ocena.Criterion,
	work func(q judge.Question, given []*ocena.Verdict) ([]ocena.Verdict, error),
) error {
	transcript := g.Secrets.HideTranscript(t.Transcript)
	given := map[string][]*ocena.Verdict{}
	for i := range t.Verdicts {
		if v := &t.Verdicts[i]; v.Judgement != nil {
			given[v.Criterion] = append(given[v.Criterion], v)
		}
	}
	added, errs := make([][]ocena.Verdict, len(criteria)), make([]error, len(criteria))
	var wait sync.WaitGroup
	for i := range criteria {
		criteria[i].Text, criteria[i].Expected = g.Secrets.Hide(criteria[i].Text), g.Secrets.Hide(criteria[i].Expected)
	}
	for i, criterion := range criteria {
		wait.Go(func() {
			added[i], errs[i] = work(judge.Question{Criterion: criterion, Transcript: transcript, Siblings: criteria}, given[criterion.Name])
		})
	}
	wait.Wait()
	t.Verdicts = append(t.Verdicts, slices.Concat(added...)...)
	g.settle(c, t)

	// Whatever stops the run matters more than a wait for a batch.
	var first error
	for _, err := range errs {
		if first == nil || (err != nil && errors.Is(first, llm.ErrDeferred)) {
			first = err
		}
	}
	return first
}

// verdictOf asks one judge. It returns one verdict, or none and an error.
func verdictOf(ctx context.Context, j Judge, rung ocena.Rung, q judge.Question) ([]ocena.Verdict, error) {
	v := ocena.Verdict{Cause: "judge:missing", Reason: "the case has a rubric, but no judge is configured"}
	var err error
	if j != nil {
		if v, err = j.Grade(ctx, q); err != nil && v.Outcome != ocena.Error {
			return nil, err
		}
	}
	if v.Outcome != ocena.Pass && v.Outcome != ocena.Fail {
		v.Outcome = ocena.Error
	}
	// Judges may share one Judgement between identical questions.
	judgement := ocena.Judgement{}
	if v.Judgement != nil {
		judgement = *v.Judgement
	}
	judgement.Rung, judgement.Rubric = rung, q.Criterion.Text
	if judgement.Key == "" {
		judgement.Key = q.Key()
	}
	v.Criterion, v.Turn, v.Layer, v.Judgement = q.Criterion.Name, q.Criterion.Turn, ocena.LayerJudge, &judgement
	if v.Outcome == ocena.Fail {
		v.Cause = q.Criterion.Name
	}
	return []ocena.Verdict{v}, err
}
