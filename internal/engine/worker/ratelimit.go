package worker

import (
	"context"
	"time"

	"ocena/internal/base/throttle"
)

// All times are the server's, so the machines' clocks need not agree.
const (
	bookStart = `INSERT INTO paces AS p VALUES ($1, clock_timestamp() + $2::interval, now())
		ON CONFLICT (endpoint) DO UPDATE SET due = greatest(p.due, p.paused, clock_timestamp()) + $2
		RETURNING due - $2 - clock_timestamp()`
	readPause  = "SELECT coalesce(max(paused), now()) - now() FROM paces WHERE endpoint = $1"
	writePause = `INSERT INTO paces AS p VALUES ($1, now(), now() + $2::interval)
		ON CONFLICT (endpoint) DO UPDATE SET paused = greatest(p.paused, excluded.paused)`
)

// rateLimit is an endpoint's rpm and Retry-After, for all processes together.
type rateLimit struct {
	limits   *limits
	endpoint string
	gap      time.Duration // between starts, or 0 for no rpm
}

func (l *limits) RateLimit(endpoint string, rpm float64) throttle.Shared {
	r := &rateLimit{limits: l, endpoint: endpoint}
	if rpm > 0 {
		r.gap = time.Duration(float64(time.Minute) / rpm)
	}
	return r
}

// Admit books the next start that rpm allows, and books again if the endpoint
// has asked for a pause by then.
func (r *rateLimit) Admit(ctx context.Context) (func(time.Duration), error) {
	for {
		if r.gap > 0 {
			waited, err := r.sleep(ctx, bookStart, r.endpoint, r.gap)
			if err != nil || !waited {
				return r.pause, err
			}
		}
		waited, err := r.sleep(ctx, readPause, r.endpoint)
		if err != nil || !waited {
			return r.pause, err
		}
	}
}

// sleep waits for as long as a query says.
func (r *rateLimit) sleep(ctx context.Context, query string, args ...any) (waited bool, err error) {
	var wait time.Duration
	err = r.limits.queryValue(ctx, &wait, query, args...)
	if err != nil || wait <= 0 {
		return false, err
	}
	return true, throttle.Sleep(ctx, wait)
}

func (r *rateLimit) pause(retryAfter time.Duration) {
	if retryAfter > 0 {
		// If this fails, the others hear it from the endpoint itself.
		_ = r.limits.db.exec(context.Background(), writePause, r.endpoint, retryAfter)
	}
}
