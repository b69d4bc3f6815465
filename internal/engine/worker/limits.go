package worker

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"ocena/internal/base/budget"
	"ocena/internal/parts/store/postgres"
)

var errRunClosed = errors.New("the run is no longer offered to workers")

// limits are one process's fleet.Limits on a run.
type limits struct {
	db     *Fleet
	queue  string
	budget *budget.Budget // nil if the run has none
	// abort is called when a limit cannot be consulted, before the caller could
	// record that as a fault of the agent's or a judge's.
	abort func(error)
}

// newLimits takes the name under which this process reserves from the budget.
func (f *Fleet) newLimits(queue, holder string, budgeted bool, abort func(error)) *limits {
	l := &limits{db: f, queue: queue, abort: abort}
	if budgeted {
		l.budget = budget.Shared(&ledger{limits: l}, holder)
	}
	return l
}

func (l *limits) Budget() *budget.Budget { return l.budget }

// retry repeats queries through an outage, and aborts if they fail for good.
// They are not interrupted, so what they stored is never in doubt.
func (l *limits) retry(ctx context.Context, queries func(context.Context) error) error {
	err := postgres.Retry(ctx, func() error { return queries(context.WithoutCancel(ctx)) })
	if errors.Is(err, pgx.ErrNoRows) {
		err = errRunClosed
	}
	if err != nil && ctx.Err() == nil {
		l.abort(err)
	}
	return err
}

// queryValue reads a row of one column.
func (l *limits) queryValue(ctx context.Context, into any, query string, args ...any) error {
	return l.retry(ctx, func(ctx context.Context) error {
		return l.db.pool.QueryRow(ctx, query, args...).Scan(into)
	})
}
