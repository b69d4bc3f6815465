package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ocena"
	"ocena/internal/parts/store"
)

func rungOf(position, judges int) ocena.Rung {
	if position == judges-1 {
		return ocena.Strict
	}
	return ocena.Cheap
}

// NeedsJudge is the error of a run that has a rubric, and no judge or no key for it.
type NeedsJudge struct{ error }

func (e *NeedsJudge) Unwrap() error { return e.error }

// findJudges asks for judges, and so for keys, only if a selected case needs them.
func (j *Job) findJudges() error {
	first := slices.IndexFunc(j.cases, func(c ocena.Case) bool { return len(c.Criteria()) > 0 })
	if j.opts.ChecksOnly || (first < 0 && j.opts.Judge == "") {
		return nil
	}
	ladder, err := j.app.Ladder(j.opts.Judge)
	switch {
	case first < 0:
	case err != nil:
		return &NeedsJudge{fmt.Errorf("case %s has a rubric: %w; --checks-only sets rubrics aside", j.cases[first].ID, err)}
	default:
		j.judges = ladder
	}
	return err
}

func (j *Job) hireJudges(ctx context.Context) error {
	for i, model := range j.judges {
		hired, err := j.models.Judge(ctx, model)
		if err != nil {
			return err
		}
		if rungOf(i, len(j.judges)) == ocena.Strict {
			j.runner.Grader.Strict = hired
		} else {
			j.runner.Grader.Cheap = hired
		}
	}
	j.runner.Flush = j.models.Flusher()
	return nil
}

// Past this many cases, their order hardly changes how long a run takes.
const orderedCases = 2000

// recall tells the runner what earlier runs know: which cases are slow, what
// a trial costs, and which cases the strict judge failed when it last saw them.
func (j *Job) recall(ctx context.Context) error {
	j.usualCost = meanCost(j.saved)
	if len(j.judges) < 2 && len(j.cases) > orderedCases && j.opts.Budget == nil {
		return nil
	}
	runs, err := j.store.Runs(ctx, store.Filter{Agent: j.run.Agent, Before: j.run, Finished: true, Limit: 20})
	if err != nil {
		return err
	}
	slowest, distrusted := map[string]time.Duration{}, map[string]bool{}
	for _, run := range runs {
		results, err := j.store.Results(ctx, run)
		if err != nil {
			return err
		}
		if run == runs[0] {
			j.usualCost = cmp.Or(j.usualCost, meanCost(results))
		}
		judged := map[string]bool{}
		for i := range results {
			r := &results[i]
			if _, known := slowest[r.CaseID]; !known && r.Latency > 0 {
				slowest[r.CaseID] = r.Latency
			}
			if r.GradedBy != ocena.ByChecks && (r.Outcome == ocena.Pass || r.Outcome == ocena.Fail) {
				judged[r.CaseID] = judged[r.CaseID] || r.Outcome == ocena.Fail
			}
		}
		for id, failed := range judged {
			if _, known := distrusted[id]; !known {
				distrusted[id] = failed
			}
		}
		// Look further back only for cases that a smaller run left out.
		if !slices.ContainsFunc(j.cases, func(c ocena.Case) bool {
			_, known := distrusted[c.ID]
			return !known && len(j.judges) > 1 && len(c.Criteria()) > 0
		}) && (run.Label == j.run.Label || run.Label == "") {
			break
		}
	}
	j.runner.Slowest, j.runner.Grader.Distrusted = slowest, distrusted
	return nil
}

// meanCost is what the agent cost a trial.
func meanCost(results []ocena.Result) (usd float64) {
	for i := range results {
		usd += results[i].AgentCost.USD / float64(len(results))
	}
	return usd
}
