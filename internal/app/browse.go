package app

import (
	"context"
	"fmt"

	"ocena"
	"ocena/internal/parts/store"
	"ocena/internal/ui/report"
)

// Afresh is the same project with nothing read yet, so that a long-lived
// process sees today's settings and database. The caller closes it.
func (a *App) Afresh() *App {
	env := a.env
	// A file may have been replaced, and opens quickly. A server's connections are slow to make, and few.
	if IsURL(env.DB) {
		env.OpenStore = func(ctx context.Context, _ string) (*store.Store, error) {
			s, err := a.Stored(ctx)
			if err != nil {
				return nil, err
			}
			return s.Share(), nil
		}
	}
	return New(env)
}

// RunByID is Resolve for a name that comes over the network: it takes an id,
// or "latest" or nothing, and never opens a file or asks git.
func (a *App) RunByID(ctx context.Context, id string) (*store.Run, error) {
	if id == "" || id == "latest" {
		return a.resolveStored(ctx, id, nil)
	}
	s, err := a.Stored(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := s.Runs(ctx, store.Filter{IDPrefix: id})
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if run.ID == id {
			return run, nil
		}
	}
	return nil, missing(fmt.Sprintf("no run has the id %q", id))
}

// Recent gives as many runs as fit into recentTrials, within these bounds.
const (
	fewestRecent = 5
	mostRecent   = 30
	recentTrials = 5000
)

// Recent is the start of a History: fewer runs the larger they are, so that it
// is quick. It also says whether there are older ones.
func (a *App) Recent(ctx context.Context, filter store.Filter) (runs []*report.Run, more bool, err error) {
	s, err := a.Stored(ctx)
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
		r, err := briefOf(ctx, s, run)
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
	s, err := a.Stored(ctx)
	if err != nil {
		return nil, err
	}
	var at Attempts
	if at.Results, err = s.CaseResults(ctx, run, caseID); err != nil {
		return nil, err
	}
	if len(at.Results) == 0 {
		return nil, noSuchCase(ctx, s, run, caseID)
	}
	if at.Case, err = s.Case(ctx, run, caseID); err != nil {
		return nil, err
	}
	at.Previous, at.Next, err = s.FailuresAround(ctx, run, caseID)
	return &at, err
}
