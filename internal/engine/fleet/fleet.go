// Package fleet is what a coordinator and its workers ask of the queue between
// them. It links no driver: package worker implements it, and the binary wires
// that in.
package fleet

import (
	"context"
	"time"

	"ocena/internal/base/throttle"
	"ocena/internal/engine/runner"
)

// Fleet is the workers of one database.
type Fleet interface {
	// Offer makes ready to hand a run's trials to workers.
	Offer(ctx context.Context, terms Terms, tell func(Event)) (Offer, error)
	// Serve makes this process a worker, for one run at a time. When ctx ends,
	// it finishes the trials that it has begun, and returns.
	Serve(ctx context.Context, join Join, tell func(Event)) error
	Close()
}

// Terms are those on which a run is offered.
type Terms struct {
	RunID string
	// Budget is what all processes may spend together, in US dollars.
	Budget *float64
	// Serial allows one trial at a time, however many workers there are.
	Serial bool
	// Wait is how long the run goes without a worker that could take it.
	Wait time.Duration
}

// Offer is a coordinator's hold on the workers.
type Offer interface {
	Limits
	// Carry is a runner.Elsewhere that names the tasks that have ended, whose
	// results are in the store by then.
	Carry(ctx, going context.Context, tasks []runner.Task, ended func([]runner.Task) error) error
	// Withdraw ends the offer, and cuts off any trial that is still under way.
	Withdraw() error
}

// Limits are kept by all of a run's processes together.
type Limits interface {
	// Pace keeps to an endpoint's Retry-After, and to rpm unless that is 0.
	Pace(endpoint string, rpm float64) throttle.Shared
	// Budgets are two ways into the run's one budget, or nil if it has none: for
	// models, whose worst cost is known, and for the agent, whose is not.
	Budgets() (models, agent throttle.Budget)
}

// Join makes ready to work on a run, for as long as ctx lasts. Its error is the
// reason for refusing the run, and holds no secret.
type Join func(ctx context.Context, runID string, limits Limits) (Shift, error)

// Shift is one worker's part in a run.
type Shift interface {
	// Slots is how many trials it does at once.
	Slots() int
	// Try returns nil once the trial needs no more of any worker. It may be
	// given a trial that another worker has, or has had. throttle.ErrBudget and
	// a *ocena.Fault stop the run; after any other error the trial is handed out again.
	Try(ctx context.Context, task runner.Task) error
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
	// Alone is a run that no worker can take, and that will Wait for one.
	Alone
	// Queued is a run whose workers are all busy with others.
	Queued
	// Stopping is a worker that will exit once its Count trials have ended.
	Stopping
	// Trouble gives the Reason for a setback that is tried again.
	Trouble
)

// Event is news of the workers. It may come from any goroutine.
type Event struct {
	Kind          Kind
	Worker, RunID string
	Count         int
	Wait          time.Duration
	Reason        string
}
