package app

import (
	"context"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
	"ocena/internal/ui/report"
)

// History lists the runs that a filter selects, newest first, with their
// figures. Their cases hold only ids, as no suite is read.
func (a *App) History(ctx context.Context, filter store.Filter) ([]*report.Run, error) {
	s, err := a.Stored(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := s.Runs(ctx, filter)
	if err != nil {
		return nil, err
	}
	reports := make([]*report.Run, len(runs))
	for i, run := range runs {
		if reports[i], err = briefOf(ctx, s, run); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func briefOf(ctx context.Context, s *store.Store, run *store.Run) (*report.Run, error) {
	results, err := s.Results(ctx, run)
	if err != nil {
		return nil, err
	}
	var cases []ocena.Case
	if run.Finished() {
		cases = planOf(results)
	} else if cases, err = s.Cases(ctx, run); err != nil {
		return nil, err
	}
	return &report.Run{Run: run, Summary: summary.Of(cases, results)}, nil
}

// planOf reads a finished run's plan off its results, which are in order of case.
func planOf(results []ocena.Result) []ocena.Case {
	var cases []ocena.Case
	for i := range results {
		if i == 0 || results[i].CaseID != results[i-1].CaseID {
			cases = append(cases, ocena.Case{ID: results[i].CaseID})
		}
		if results[i].Role == ocena.Counted {
			cases[len(cases)-1].Repeat++
		}
	}
	return cases
}
