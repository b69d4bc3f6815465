package app

import (
	"context"
	"errors"

	"ocena/internal/engine/gate"
	"ocena/internal/engine/project"
	"ocena/internal/parts/store"
)

// CutOffBatches lists each agent's newest run with batches, where that was cut
// off, as by a reboot. One that a spent budget stopped is left to a person.
func (a *App) CutOffBatches(ctx context.Context) (ids []string, err error) {
	s, err := a.ExistingStore(ctx)
	if errors.Is(err, project.ErrNoRuns) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	runs, err := s.Runs(ctx, store.Filter{Kind: store.KindRun, Limit: 200})
	seen := map[string]bool{}
	for _, run := range runs {
		if !run.Options.Batch || seen[run.Agent] {
			continue
		}
		unlock, err := s.Lock(ctx, run.ID)
		if errors.Is(err, store.ErrLocked) {
			continue // it is under way
		} else if err != nil {
			return nil, err
		}
		unlock()
		if seen[run.Agent] = true; !run.Finished() && (run.Gate == nil || run.Gate.Exit == gate.Interrupted) {
			ids = append(ids, run.ID)
		}
	}
	return ids, err
}
