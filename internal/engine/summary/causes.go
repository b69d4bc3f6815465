package summary

import (
	"cmp"
	"context"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/base/stats"
)

// causeExamples is how many traces a Cause names.
const causeExamples = 3

// Cause is the traces of a scan that failed, or went unmeasured, for one reason.
type Cause struct {
	Cause   string        `json:"cause"`
	Outcome ocena.Outcome `json:"outcome"`
	// Criterion is what the judge was asked, if it was.
	Criterion string `json:"criterion,omitempty"`
	// Traces is a share, the Rate, of Of: those that were judged for a criterion,
	// those that passed or failed for a check, and all for an error.
	Traces   int        `json:"traces"`
	Of       int        `json:"of"`
	Rate     float64    `json:"rate"`
	CI95     [2]float64 `json:"ci95"`
	Examples []Example  `json:"examples"`
}

// Example is one trace of a Cause.
type Example struct {
	ID string `json:"id"`
	// Request is how the user's message begins.
	Request string `json:"request"`
	Reason  string `json:"reason"`
}

// explainedCauses bounds those whose examples' verdicts are read.
const explainedCauses = 100

// readCauses gives each example the reason for its cause alone, where its trial's names them all.
func (r *Run) readCauses(ctx context.Context) error {
	r.Causes = r.Summary.causes()
	for _, c := range r.Causes[:min(len(r.Causes), explainedCauses)] {
		for i, e := range c.Examples {
			if c.Cause == CauseNotRun {
				break
			}
			trial, err := r.Store().TrialWithoutBodies(ctx, r.Run, e.ID, 1)
			if err != nil {
				return err
			}
			ofCause := func(v ocena.Verdict) bool { return v.Cause == c.Cause && v.Counts() }
			if at := slices.IndexFunc(trial.Verdicts, ofCause); at >= 0 {
				c.Examples[i].Reason = plain.Clip(trial.Verdicts[at].Reason, 1000)
			}
		}
	}
	return nil
}

// causes groups a scan's traces, whose cases have one trial each: failures first, and the commonest first.
func (s *Summary) causes() []*Cause {
	causes := []*Cause{}
	byName := map[string]*Cause{}
	judged := 0
	for i := range s.Cases {
		c := &s.Cases[i]
		result := &c.Counted[0]
		if result.Judged() {
			judged++
		}
		for _, name := range result.Causes {
			if byName[name] == nil {
				byName[name] = &Cause{Cause: name, Outcome: result.Outcome, Criterion: criterionText(c.Case, name)}
				causes = append(causes, byName[name])
			}
			byName[name].add(Example{c.ID, c.Note, result.Reason})
		}
	}
	for _, c := range causes {
		switch {
		case c.Outcome != ocena.Fail:
			c.Of = s.Trials
		case c.Criterion != "":
			c.Of = judged
		default:
			c.Of = s.Passed + s.Failed
		}
		c.Rate = float64(c.Traces) / float64(c.Of)
		c.CI95[0], c.CI95[1] = stats.Wilson(c.Rate, c.Of)
	}
	slices.SortStableFunc(causes, func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(b.Outcome, a.Outcome), b.Traces-a.Traces) // "fail" sorts after "error"
	})
	return causes
}

// add takes examples whose requests differ.
func (c *Cause) add(e Example) {
	c.Traces++
	alike := func(old Example) bool { return e.Request != "" && old.Request == e.Request }
	if len(c.Examples) < causeExamples && !slices.ContainsFunc(c.Examples, alike) {
		c.Examples = append(c.Examples, e)
	}
}

func criterionText(c *ocena.Case, name string) string {
	for _, criterion := range c.Criteria() {
		if criterion.Name == name {
			return criterion.Text
		}
	}
	return ""
}
