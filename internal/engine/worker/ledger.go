package worker

import (
	"context"
	"maps"
	"sync"
	"time"

	"ocena/internal/base/budget"
)

// ledger keeps a budget's account in the run's row.
type ledger struct {
	limits *limits
	mu     sync.Mutex // spares a process from racing with itself
}

func (l *ledger) Update(ctx context.Context, change func(*budget.Account)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.limits.retry(ctx, func(ctx context.Context) error {
		return l.limits.db.updateAccount(ctx, l.limits.queue, change)
	})
}

// Changed polls, since the change may be another process's.
func (l *ledger) Changed() <-chan struct{} {
	due := make(chan struct{})
	time.AfterFunc(l.limits.db.Poll/4, func() { close(due) })
	return due
}

// updateAccount compares and swaps. A lock held between two statements would
// stop every process if its holder were cut off.
func (f *Fleet) updateAccount(ctx context.Context, queue string, change func(*budget.Account)) error {
	const (
		read  = "SELECT budget, reserved, dearest FROM offers WHERE id = $1"
		write = `UPDATE offers SET (budget, reserved, dearest) = ($2, $3, $4)
			WHERE id = $1 AND (budget, reserved, dearest) IS NOT DISTINCT FROM ($5::float8, $6::jsonb, $7::float8)`
	)
	for {
		var old budget.Account
		if err := f.pool.QueryRow(ctx, read, queue).Scan(&old.Left, &old.Reserved, &old.Dearest); err != nil {
			return err
		}
		next := old
		next.Reserved = maps.Clone(old.Reserved)
		change(&next)
		if next.Left == old.Left && next.Dearest == old.Dearest && maps.Equal(next.Reserved, old.Reserved) {
			return nil
		}
		tag, err := f.pool.Exec(ctx, write, queue,
			next.Left, next.Reserved, next.Dearest, old.Left, old.Reserved, old.Dearest)
		if err != nil || tag.RowsAffected() == 1 {
			return err
		}
	}
}
