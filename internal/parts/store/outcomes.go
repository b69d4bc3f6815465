package store

import (
	"context"
	"database/sql"

	"ocena"
)

// Outcomes counts a run's counted trials by outcome, without reading them.
func (s *Store) Outcomes(ctx context.Context, run *Run) (map[ocena.Outcome]int, error) {
	counts := map[ocena.Outcome]int{}
	err := s.each(ctx, func(rows *sql.Rows) error {
		var outcome string
		var n int
		err := rows.Scan(&outcome, &n)
		counts[ocena.Outcome(outcome)] = n
		return err
	}, "SELECT outcome, count(*) FROM trial_rows WHERE run = ? AND role = '' GROUP BY outcome", run.seq)
	return counts, err
}
