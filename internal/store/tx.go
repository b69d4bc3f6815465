package store

import (
	"context"
	"database/sql"
)

// tx is one write transaction. It prepares each statement once, and after the
// first error does nothing more.
type tx struct {
	ctx      context.Context
	store    *Store
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// transact commits all that work does, or none of it.
func (s *Store) transact(ctx context.Context, work func(*tx)) error {
	begun, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return s.Explain(err)
	}
	t := &tx{ctx: ctx, store: s, tx: begun, prepared: map[string]*sql.Stmt{}}
	if work(t); t.err != nil {
		_ = begun.Rollback() // the first error is the one to report
		return s.Explain(t.err)
	}
	return s.Explain(begun.Commit())
}

// exec returns the number of rows changed.
func (t *tx) exec(query string, args ...any) int64 {
	if t.err != nil {
		return 0
	}
	statement, ok := t.prepared[query]
	if !ok {
		if statement, t.err = t.tx.PrepareContext(t.ctx, t.store.sql(query)); t.err != nil {
			return 0
		}
		t.prepared[query] = statement
	}
	result, err := statement.ExecContext(t.ctx, args...)
	if t.err = err; err != nil {
		return 0
	}
	changed, err := result.RowsAffected()
	t.err = err
	return changed
}

// scan reads a query's one row.
func (t *tx) scan(into any, query string, args ...any) {
	if t.err == nil {
		t.err = t.tx.QueryRowContext(t.ctx, t.store.sql(query), args...).Scan(into)
	}
}

// write commits one group of queued writes. It takes no context, since Ctrl-C
// must not drop a finished trial.
func (s *Store) write(group []write) error {
	return s.transact(context.Background(), func(t *tx) {
		for _, w := range group {
			w(t)
		}
	})
}
