// Package prune removes old transcripts and stale cached verdicts from the database.
package prune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// DefaultDays is how old a run must be, unless the Options say otherwise.
const DefaultDays = 90

// Options say which runs lose their transcripts. A run must meet both, where given.
type Options struct {
	// Before spares the runs that started from then on.
	Before time.Time
	// Keep spares that many of the newest finished runs.
	Keep int
}

// Plan is what is to be removed.
type Plan struct {
	// Runs are newest first.
	Runs        []Run      `json:"runs"`
	Transcripts store.Bulk `json:"transcripts"`
	Cache       store.Bulk `json:"cache"`
	// cutoff is the day before which a cached verdict was last used, if it is stale.
	cutoff time.Time
}

// Run is one run's share of a Plan.
type Run struct {
	Run         *store.Run `json:"-"`
	ID          string     `json:"run_id"`
	Transcripts store.Bulk `json:"transcripts"`
}

// Empty reports whether there is nothing to remove.
func (plan *Plan) Empty() bool { return plan.Transcripts.Count+plan.Cache.Count == 0 }

// NewPlan finds what can go, and removes nothing. Unfinished runs are spared,
// and so is one whose review is.
func NewPlan(ctx context.Context, p *project.Project, opts Options) (*Plan, error) {
	plan := &Plan{Runs: []Run{}}
	db, err := p.ExistingStore(ctx)
	if errors.Is(err, project.ErrNoRuns) && p.DB == "" {
		return plan, nil
	}
	if err != nil {
		return nil, err
	}
	runs, err := db.Runs(ctx, store.Filter{Finished: true, Scans: true})
	if err != nil {
		return nil, err
	}
	sample, err := review.Last(ctx, p)
	if err != nil {
		return nil, err
	}
	if opts.Keep > 0 && opts.Keep >= len(runs) {
		return plan, nil
	}
	plan.cutoff = opts.cutoff(runs, p.Now())
	for _, run := range runs[opts.Keep:] {
		underReview := sample != nil && sample.RunID == run.ID && sample.Left() > 0
		if underReview || run.StartedAt.After(plan.cutoff) {
			continue
		}
		bulk, err := db.Prunable(ctx, run)
		if err != nil {
			return nil, err
		}
		if bulk.Count > 0 {
			plan.Runs = append(plan.Runs, Run{run, run.ID, bulk})
			plan.Transcripts.Count += bulk.Count
			plan.Transcripts.Bytes += bulk.Bytes
		}
	}
	plan.Cache, err = db.Stale(ctx, plan.cutoff)
	return plan, err
}

// cutoff is the earlier of the times that the options give. The runs are newest first.
func (o Options) cutoff(runs []*store.Run, now time.Time) time.Time {
	if o == (Options{}) {
		return now.AddDate(0, 0, -DefaultDays)
	}
	if o.Keep == 0 {
		return o.Before
	}
	oldestKept := runs[o.Keep-1].StartedAt
	if o.Before.IsZero() || oldestKept.Before(o.Before) {
		return oldestKept
	}
	return o.Before
}

// Apply carries out all of the plan, or none of it.
func (plan *Plan) Apply(ctx context.Context, p *project.Project) error {
	db, err := p.ExistingStore(ctx)
	if err != nil {
		return err
	}
	runs := make([]*store.Run, len(plan.Runs))
	for i, pruned := range plan.Runs {
		runs[i] = pruned.Run
	}
	if err := db.Prune(ctx, runs, plan.cutoff); err != nil {
		return err
	}
	if err := db.Shrink(ctx); err != nil {
		p.Warn(fmt.Sprintf("the space is free for new runs, but could not be given back: %v", err))
	}
	return nil
}
