package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ocena/internal/engine/project"
	"ocena/internal/parts/store"
)

// DefaultPruneDays is how old a run must be for Prune, unless told otherwise.
const DefaultPruneDays = 90

// PruneOptions say which runs lose their transcripts. A run must meet both, where given.
type PruneOptions struct {
	// Before spares the runs that started from then on.
	Before time.Time
	// Keep spares that many of the newest finished runs.
	Keep int
}

// Pruning is what Prune removes.
type Pruning struct {
	// Runs are newest first.
	Runs        []PrunedRun `json:"runs"`
	Transcripts store.Bulk  `json:"transcripts"`
	Cache       store.Bulk  `json:"cache"`
	// cutoff is the day before which a cached verdict was last used, if it is stale.
	cutoff time.Time
}

// PrunedRun is one run's share of a Pruning.
type PrunedRun struct {
	Run         *store.Run `json:"-"`
	ID          string     `json:"run_id"`
	Transcripts store.Bulk `json:"transcripts"`
}

// Empty reports whether there is nothing to remove.
func (p *Pruning) Empty() bool { return p.Transcripts.Count+p.Cache.Count == 0 }

// PlanPruning finds what can go, and removes nothing. Unfinished runs are spared,
// and so is one whose review is.
func (a *App) PlanPruning(ctx context.Context, opts PruneOptions) (*Pruning, error) {
	plan := &Pruning{Runs: []PrunedRun{}, cutoff: opts.Before}
	s, err := a.ExistingStore(ctx)
	if errors.Is(err, project.ErrNoRuns) && a.DB == "" {
		return plan, nil
	} else if err != nil {
		return nil, err
	}
	if opts == (PruneOptions{}) {
		plan.cutoff = a.Now().AddDate(0, 0, -DefaultPruneDays)
	}
	runs, runsErr := s.Runs(ctx, store.Filter{Finished: true})
	open, err := a.LastReview(ctx)
	if err := errors.Join(runsErr, err); err != nil {
		return nil, err
	}
	if opts.Keep >= len(runs) && opts.Keep > 0 {
		return plan, nil
	}
	if opts.Keep > 0 {
		if oldest := runs[opts.Keep-1].StartedAt; plan.cutoff.IsZero() || oldest.Before(plan.cutoff) {
			plan.cutoff = oldest
		}
	}
	for _, run := range runs[opts.Keep:] {
		if run.StartedAt.After(plan.cutoff) || open != nil && open.RunID == run.ID && open.Left() > 0 {
			continue
		}
		bulk, err := s.Prunable(ctx, run)
		if err != nil {
			return nil, err
		}
		if bulk.Count > 0 {
			plan.Runs = append(plan.Runs, PrunedRun{run, run.ID, bulk})
			plan.Transcripts.Count += bulk.Count
			plan.Transcripts.Bytes += bulk.Bytes
		}
	}
	plan.Cache, err = s.Stale(ctx, plan.cutoff)
	return plan, err
}

// Prune carries out a plan a run at a time, so that no other process waits long.
func (a *App) Prune(ctx context.Context, plan *Pruning) error {
	s, err := a.ExistingStore(ctx)
	if err != nil {
		return err
	}
	for _, pruned := range plan.Runs {
		if err := s.Prune(ctx, pruned.Run); err != nil {
			return err
		}
	}
	if err := s.DropStale(ctx, plan.cutoff); err != nil {
		return err
	}
	if err := s.Shrink(ctx); err != nil {
		a.Warn(fmt.Sprintf("the space is free for new runs, but could not be given back: %v", err))
	}
	return nil
}
