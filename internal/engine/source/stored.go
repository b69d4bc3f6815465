package source

import (
	"context"
	"errors"

	"ocena"
	"ocena/internal/engine/project"
	"ocena/internal/parts/store"
)

// CauseStale is that of a stored answer to an input that has changed since.
const CauseStale = "transcript:stale"

// Stored is the Recording that a stored run is.
type Stored struct {
	Run *store.Run
	// Cases are the run's cases as they were then.
	Cases []ocena.Case

	project *project.Project
	byID    map[string]*ocena.Case
}

// OpenStored reads a run's cases.
func OpenStored(ctx context.Context, p *project.Project, run *store.Run) (*Stored, error) {
	cases, err := run.Store().Cases(ctx, run)
	s := &Stored{Run: run, Cases: cases, project: p, byID: make(map[string]*ocena.Case, len(cases))}
	for i := range cases {
		s.byID[cases[i].ID] = &cases[i]
	}
	return s, err
}

// Count is 0 for a case that the run lacks.
func (s *Stored) Count(caseID string) int {
	if c := s.byID[caseID]; c != nil {
		return c.Repeat
	}
	return 0
}

// Trial refuses an answer to what is no longer the case's input.
func (s *Stored) Trial(ctx context.Context, c *ocena.Case, n int) (*ocena.Trial, error) {
	missing := &ocena.Fault{Cause: "transcript:missing", Message: "no transcript is stored for this trial: it was skipped or not reached"}
	then := s.byID[c.ID]
	if then == nil {
		return nil, missing
	}
	if s.project.InputHash(then) != s.project.InputHash(c) {
		return nil, &ocena.Fault{Cause: CauseStale, Message: "the case's input has changed since this answer was given; run the agent again"}
	}
	trial, err := s.Run.Store().Recorder(s.Run).Load(ctx, c.ID, n)
	if errors.Is(err, store.ErrNotFound) || (err == nil && trial.Transcript == nil && trial.Fault == nil) {
		return nil, missing
	}
	return trial, err
}
