package app

import (
	"context"

	"ocena"
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// Recent gives as many runs as fit into recentTrials, within these bounds.
const (
	fewestRecent = 5
	mostRecent   = 30
	recentTrials = 5000
)

// Recent is the start of a History: fewer runs the larger they are, so that it
// is quick. It also says whether there are older ones.
func (a *App) Recent(ctx context.Context, filter store.Filter) (runs []*summary.Run, more bool, err error) {
	s, err := a.ExistingStore(ctx)
	if err != nil {
		return nil, false, err
	}
	filter.Limit = mostRecent + 1
	listed, err := s.Runs(ctx, filter)
	if err != nil {
		return nil, false, err
	}
	trials := 0
	for _, run := range listed {
		if len(runs) == mostRecent || (len(runs) >= fewestRecent && trials >= recentTrials) {
			return runs, true, nil
		}
		r, err := summary.Brief(ctx, run)
		if err != nil {
			return nil, false, err
		}
		runs, trials = append(runs, r), trials+r.Summary.Trials
	}
	return runs, false, nil
}

// Attempts is one case in one run, without any transcript.
type Attempts struct {
	Case    *ocena.Case
	Results []ocena.Result
	// Previous and Next are the nearest other cases that did not pass, or "".
	Previous, Next string
}

// Attempts reads what a run holds about a case, however large the run is.
func (a *App) Attempts(ctx context.Context, run *store.Run, caseID string) (*Attempts, error) {
	s, err := a.ExistingStore(ctx)
	if err != nil {
		return nil, err
	}
	var at Attempts
	if at.Results, err = project.CaseResults(ctx, run, caseID); err != nil {
		return nil, err
	}
	if at.Case, err = s.Case(ctx, run, caseID); err != nil {
		return nil, err
	}
	at.Previous, at.Next, err = s.FailuresAround(ctx, run, caseID)
	return &at, err
}
