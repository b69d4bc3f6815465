package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"ocena/internal/base/throttle"
	"ocena/internal/parts/store/postgres"
)

var errWithdrawn = errors.New("the run is no longer offered to workers")

// limits are one process's way into an offer's fleet.Limits. All times are the
// server's, so the machines' clocks need not agree.
type limits struct {
	*Fleet
	// id is the offer's, and holder names this process in its reservations.
	id, holder string
	budgeted   bool
	// cutOff is called when a limit cannot be consulted, before the caller could
	// record that as a fault of the agent's or a judge's.
	cutOff func(error)
	turn   chan struct{} // first come, and one poll for money at a time
}

func (f *Fleet) limits(offer, holder string, budgeted bool, cutOff func(error)) *limits {
	return &limits{f, offer, holder, budgeted, cutOff, make(chan struct{}, 1)}
}

// ask reads one row. The query itself is not interrupted, so what it set aside is never in doubt.
func (l *limits) ask(ctx context.Context, into []any, query string, args ...any) error {
	err := postgres.Retry(ctx, func() error { return l.pool.QueryRow(context.WithoutCancel(ctx), query, args...).Scan(into...) })
	if errors.Is(err, pgx.ErrNoRows) {
		err = errWithdrawn
	}
	if err != nil && ctx.Err() == nil {
		l.cutOff(err)
	}
	return err
}

func (l *limits) Pace(endpoint string, rpm float64) throttle.Shared {
	p := &pace{limits: l, endpoint: endpoint}
	if rpm > 0 {
		p.gap = time.Duration(float64(time.Minute) / rpm)
	}
	return p
}

type pace struct {
	*limits
	endpoint string
	gap      time.Duration
}

// Admit books the next start that rpm allows, and books again if the endpoint
// has asked for a pause by then.
func (p *pace) Admit(ctx context.Context) (func(time.Duration), error) {
	for {
		var wait time.Duration
		if p.gap > 0 {
			err := p.ask(ctx, []any{&wait}, `INSERT INTO paces AS p VALUES ($1, clock_timestamp() + $2::interval, now())
				ON CONFLICT (endpoint) DO UPDATE SET due = greatest(p.due, p.paused, clock_timestamp()) + $2
				RETURNING due - $2 - clock_timestamp()`, p.endpoint, p.gap)
			if err != nil || wait <= 0 {
				return p.pause, err
			}
			if err := throttle.Sleep(ctx, wait); err != nil {
				return nil, err
			}
		}
		err := p.ask(ctx, []any{&wait}, "SELECT coalesce(max(paused), now()) - now() FROM paces WHERE endpoint = $1", p.endpoint)
		if err != nil || wait <= 0 {
			return p.pause, err
		}
		if err := throttle.Sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (p *pace) pause(retryAfter time.Duration) {
	if retryAfter > 0 {
		// If this fails, the others hear it from the endpoint itself.
		_ = p.exec(context.Background(), `INSERT INTO paces AS p VALUES ($1, now(), now() + $2::interval)
			ON CONFLICT (endpoint) DO UPDATE SET paused = greatest(p.paused, excluded.paused)`, p.endpoint, retryAfter)
	}
}

func (l *limits) Budgets() (models, agent throttle.Budget) {
	if !l.budgeted {
		return nil, nil
	}
	return budget{l, false}, budget{l, true}
}

type budget struct {
	*limits
	agent bool
}

// For the agent, the worst case is twice its dearest reply on any worker. Until
// there has been one it is all that is left, so that the first call goes alone.
const (
	worstCase = "greatest($3::float8, CASE WHEN $4 THEN coalesce(2 * dearest, budget) END)"
	rounding  = "1e-12"
	reserve   = `WITH granted AS (
			UPDATE offers SET reserved = jsonb_build_object($2::text, ` + worstCase + `) || reserved
			WHERE id = $1 AND (reserved ? $2 OR ` + worstCase + ` +
				(SELECT coalesce(sum(value::float8), 0) FROM jsonb_each_text(reserved)) <= budget + ` + rounding + `)
			RETURNING id)
		SELECT EXISTS (SELECT FROM granted), ` + worstCase + ` > budget + ` + rounding + ` FROM offers WHERE id = $1`
	settle = `UPDATE offers SET budget = budget - $3, reserved = reserved - $2::text,
			dearest = greatest(dearest, CASE WHEN $4 THEN $3::float8 END)
		WHERE id = $1 AND reserved ? $2`
)

func (b budget) Reserve(ctx context.Context, worst float64) (func(float64), error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	key := b.holder + "#" + rand.Text()
	for {
		var granted, hopeless bool
		switch err := b.ask(ctx, []any{&granted, &hopeless}, reserve, b.id, key, worst, b.agent); {
		case err != nil:
			return nil, err
		case granted:
			return func(spent float64) {
				if err := b.exec(context.Background(), settle, b.id, key, spent, b.agent); err != nil {
					b.cutOff(err)
				}
			}, nil
		case hopeless:
			return nil, throttle.ErrBudget
		}
		if err := throttle.Sleep(ctx, b.Poll/4); err != nil {
			return nil, err
		}
	}
}

// chargeTheDead settles dead workers' calls at their worst, as nobody knows what
// they cost. The agent's first call has no such figure.
func (l *limits) chargeTheDead(ctx context.Context) error {
	rows, _ := l.pool.Query(ctx, `SELECT key, CASE WHEN dearest IS NULL THEN 0 ELSE value::float8 END FROM offers o, jsonb_each_text(reserved)
		WHERE o.id = $1 AND split_part(key, '#', 1) <> $2
		  AND NOT EXISTS (SELECT FROM workers w WHERE w.id = split_part(key, '#', 1) AND w.seen > now() - $3::interval)`, l.id, l.holder, l.Silence)
	var key string
	var worst float64
	var settlements pgx.Batch
	_, err := pgx.ForEachRow(rows, []any{&key, &worst}, func() error {
		settlements.Queue(settle, l.id, key, worst, false)
		return nil
	})
	if err != nil || settlements.Len() == 0 {
		return err
	}
	return l.pool.SendBatch(ctx, &settlements).Close()
}
