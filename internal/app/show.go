package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/base/strict"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
	"ocena/internal/ui/report"
)

// Report reads a stored run's figures.
func (a *App) Report(ctx context.Context, run *store.Run) (*report.Run, error) {
	s := run.Store()
	cases, err := s.Cases(ctx, run)
	if err != nil {
		return nil, err
	}
	return reportOf(ctx, s, run, cases)
}

func reportOf(ctx context.Context, s *store.Store, run *store.Run, cases []ocena.Case) (*report.Run, error) {
	results, err := s.Results(ctx, run)
	if err != nil {
		return nil, err
	}
	r := &report.Run{Run: run, Summary: summary.Of(cases, results), Evidence: map[string]string{}}
	if err := addEvidence(ctx, s, r); err != nil {
		return nil, err
	}
	if run.ChecksOnly || !hasRubrics(cases) {
		return r, nil
	}
	verdicts, err := s.JudgeVerdicts(ctx, run)
	var ofTrial []ocena.Verdict
	for i, v := range verdicts {
		ofTrial = append(ofTrial, v.Verdict)
		if i+1 == len(verdicts) || verdicts[i+1].CaseID != v.CaseID || verdicts[i+1].N != v.N {
			r.Summary.Ladder.Add(ofTrial)
			ofTrial = ofTrial[:0]
		}
	}
	return r, err
}

// addEvidence goes in the order of the cases, since reports show the evidence
// beside the first trial that has its cause.
func addEvidence(ctx context.Context, s *store.Store, r *report.Run) error {
	for i := range r.Summary.Cases {
		for _, result := range r.Summary.Cases[i].Counted {
			if result.Outcome != ocena.Error || len(result.Causes) == 0 || result.Causes[0] == summary.CauseNotRun {
				continue
			}
			if _, seen := r.Evidence[result.Causes[0]]; seen || len(r.Evidence) == 20 {
				continue
			}
			trial, err := s.Trial(ctx, r.Run, result.CaseID, result.N)
			if err != nil {
				return err
			}
			if r.Evidence[result.Causes[0]] = ""; trial.Fault != nil {
				r.Evidence[result.Causes[0]] = trial.Fault.Detail
			}
		}
	}
	return nil
}

func hasRubrics(cases []ocena.Case) bool {
	for i := range cases {
		if len(cases[i].Criteria()) > 0 {
			return true
		}
	}
	return false
}

// Trials reads a case's trials in a run: all of them, or the one numbered n if
// that is not 0.
func (a *App) Trials(ctx context.Context, run *store.Run, caseID string, n int) ([]*ocena.Trial, error) {
	s := run.Store()
	// The other trials, of which there can be thousands, are read only to explain a miss.
	if n != 0 {
		if trial, err := s.Trial(ctx, run, caseID, n); err == nil {
			return []*ocena.Trial{trial}, nil
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	results, err := s.CaseResults(ctx, run, caseID)
	if err != nil {
		return nil, err
	}
	if len(results) == 0 {
		return nil, noSuchCase(ctx, s, run, caseID)
	}
	if n != 0 {
		return nil, fmt.Errorf("trial %d %w: case %s has %s in run %s", n, store.ErrNotFound, caseID, plain.Count(len(results), "trial"), run.ID)
	}
	trials := make([]*ocena.Trial, len(results))
	for i := range results {
		if trials[i], err = s.Trial(ctx, run, caseID, results[i].N); err != nil {
			return nil, err
		}
	}
	return trials, nil
}

func noSuchCase(ctx context.Context, s *store.Store, run *store.Run, caseID string) error {
	cases, err := s.Cases(ctx, run)
	if err != nil {
		return err
	}
	ids := make([]string, len(cases))
	for i := range cases {
		ids[i] = cases[i].ID
	}
	hint := "; `ocena show " + run.ID + " --all` lists its cases"
	if slices.Contains(ids, caseID) {
		hint = ": the run stopped before it"
	} else if near, ok := strict.Nearest(caseID, ids); ok {
		hint = "; did you mean " + near + "?"
	}
	return fmt.Errorf("case %q %w in run %s%s", caseID, store.ErrNotFound, run.ID, hint)
}
