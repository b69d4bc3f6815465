package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"ocena"
	"ocena/internal/engine/fleet"
	"ocena/internal/engine/project"
	"ocena/internal/engine/runner"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/store"
)

// DefaultWorkerWait is how long a distributed run goes without a worker.
const DefaultWorkerWait = 20 * time.Second

// fleet connects to the workers' queue. The caller closes it.
func (a *App) fleet(ctx context.Context) (fleet.Fleet, error) {
	if err := a.needServer(); err != nil {
		return nil, err
	}
	if _, err := a.Store(ctx); err != nil {
		return nil, err
	}
	return a.OpenFleet(ctx, a.DB)
}

func (a *App) needServer() error {
	if !project.IsURL(a.DB) || a.OpenFleet == nil {
		return errors.New("workers meet in a shared PostgreSQL; name one with --db postgres://... or OCENA_DB")
	}
	return nil
}

// distributable says why workers could not make the run. They ask it too, as
// the options reach them through the database.
func (j *Job) distributable() error {
	if !j.opts.Distributed {
		return nil
	}
	if j.opts.Answers != "" || j.opts.Regrade != "" {
		return errors.New("--distributed does not go with recorded answers, which need no agent")
	}
	for _, file := range j.opts.CaseFiles {
		if !filepath.IsLocal(file) {
			return fmt.Errorf("workers read cases only from their own checkout, and %s is outside the project", file)
		}
	}
	return j.app.needServer()
}

// distribute has workers make the job's trials, if it was asked for that way.
func (j *Job) distribute(ctx context.Context) error {
	if j.limits == nil && j.opts.Distributed {
		if err := j.offer(ctx); err != nil {
			return err
		}
	}
	if j.limits != nil {
		j.models.Shared = j.limits.RateLimit
		j.models.Budget = j.limits.Budget()
	}
	return nil
}

func (j *Job) offer(ctx context.Context) error {
	workers, err := j.app.fleet(ctx)
	if err != nil {
		return err
	}
	j.closers = append(j.closers, func() error { workers.Close(); return nil })
	offer, err := workers.Coordinate(ctx, fleet.Run{
		ID: j.run.ID, Budget: j.budgetLeft(), WorkerWait: cmp.Or(j.opts.WorkerWait, DefaultWorkerWait),
		// Trials that reset or read one shared state would spoil each other's.
		Serial: agent.Serial(j.agent),
	}, func(e fleet.Event) { j.opts.Progress(Event{Fleet: &e}) })
	if err != nil {
		return j.store.Explain(err)
	}
	j.limits, j.closers = offer, append(j.closers, offer.Close)
	j.runner.Elsewhere = func(ctx, going context.Context, tasks []runner.Task, ended func(*ocena.Result)) error {
		return offer.Dispatch(ctx, going, tasks, func(done []runner.Task) error {
			keys := make([]store.Key, len(done))
			for i, task := range done {
				keys[i] = store.Key{CaseID: task.CaseID, N: task.N}
			}
			results, err := j.store.ResultsOf(ctx, j.run, keys)
			for i := range results {
				ended(&results[i])
			}
			return err
		})
	}
	return nil
}
