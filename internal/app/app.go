// Package app holds the operations that have not yet moved to their own packages.
package app

import (
	"context"

	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
	"ocena/internal/engine/models"
	"ocena/internal/engine/project"
	"ocena/internal/parts/llm/batch"
	"ocena/internal/parts/store"
)

// App is one project.
type App struct {
	*project.Project
	OpenFleet func(ctx context.Context, url string) (fleet.Fleet, error)
	host      Host
}

// New finds the project.
func New(env project.Env) *App { return &App{Project: project.Find(env)} }

// Afresh is the same project with nothing read yet.
func (a *App) Afresh() *App { return &App{Project: a.Reopen()} }

// Ladder lists the judges that grade.
func (a *App) Ladder(name string) ([]config.Model, error) {
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	return models.Ladder(settings, name)
}

type runMemos struct {
	store *store.Store
	runID string
}

func (r runMemos) Get(ctx context.Context, key string) ([]byte, error) {
	return r.store.Memo(ctx, "run:"+r.runID+":"+key)
}

func (r runMemos) Put(ctx context.Context, key string, value []byte) error {
	return r.store.Remember(ctx, "run:"+r.runID+":"+key, value)
}

// Events is a models.Progress.
type Events func(Event)

// Throttled passes on a retry.
func (f Events) Throttled(e throttle.Event) { f(Event{Throttle: &e}) }

// Batched passes on a batch's progress.
func (f Events) Batched(p batch.Progress) { f(Event{Batch: &p}) }
