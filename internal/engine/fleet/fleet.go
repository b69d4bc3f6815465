// Package fleet is what a coordinator and its workers ask of the queue between
// them. It links no driver: package worker implements it, and the binary wires
// that in.
package fleet

import (
	"context"
	"time"

	"ocena/internal/base/budget"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/runner"
)

// Task is one trial for a worker.
type Task = runner.Task

// Fleet is the workers of one database.
type Fleet interface {
	// Coordinate makes ready to hand a run's trials to workers.
	Coordinate(ctx context.Context, run Run, events func(Event)) (Coordinator, error)
	// Serve makes this process a worker, for one run at a time. When ctx ends,
	// it finishes the trials that it has begun, and returns.
	Serve(ctx context.Context, join JoinFunc, events func(Event)) error
	Close()
}

// Run is what the queue must know of a distributed run.
type Run struct {
	ID string
	// Budget is what all processes may spend together, in US dollars.
	Budget *float64
	// Serial allows one trial at a time, however many workers there are.
	Serial bool
	// WorkerWait is how long the run goes without a worker that could take it.
	WorkerWait time.Duration
}

// Coordinator hands one run's trials to workers.
type Coordinator interface {
	Limits
	// Dispatch has workers carry out tasks, and passes on those that have ended,
	// whose results are in the store by then. When starting ends, it starts no
	// more and waits for those under way; when ctx ends, it waits for nothing.
	Dispatch(ctx, starting context.Context, tasks []Task, ended func([]Task) error) error
	// Close takes the run from the workers, and cuts off any trial that is still under way.
	Close() error
}

// Limits are kept by all of a run's processes together.
type Limits interface {
	// RateLimit keeps to an endpoint's Retry-After, and to rpm unless that is 0.
	RateLimit(endpoint string, rpm float64) throttle.Shared
	// Budget is the run's, or nil if it has none.
	Budget() *budget.Budget
}

// JoinFunc makes ready to work on a run, for as long as ctx lasts. Its error is
// the reason for refusing the run, and holds no secret.
type JoinFunc func(ctx context.Context, runID string, limits Limits) (Executor, error)

// Executor makes one run's trials on a worker.
type Executor interface {
	// Concurrency is how many trials it makes at once.
	Concurrency() int
	// Execute returns nil once the trial needs no more of any worker. It may be
	// given a trial that another worker has, or has had. budget.ErrSpent and a
	// *ocena.Fault stop the run; after any other error the trial is handed out again.
	Execute(ctx context.Context, task Task) error
	Close() error
}

// Kind says what an Event reports.
type Kind int

const (
	// Ready is a worker that has begun to look for runs.
	Ready Kind = iota + 1
	// Joined is a worker that has taken a run, Count trials at a time.
	Joined
	// Refused gives a worker's reason for not taking a run.
	Refused
	// Left is a worker that is done with a run, after Count trials.
	Left
	// Lost is a worker whose Count trials are handed out again.
	Lost
	// NoWorkers is a run that no worker can take, and that will Wait for one.
	NoWorkers
	// Queued is a run whose workers are all busy with others.
	Queued
	// Stopping is a worker that will exit once its Count trials have ended.
	Stopping
	// Retrying gives the Reason for a setback that is tried again.
	Retrying
)

// Event is news of the workers. It may come from any goroutine.
type Event struct {
	Kind          Kind
	Worker, RunID string
	Count         int
	Wait          time.Duration
	Reason        string
}
