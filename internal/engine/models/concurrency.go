package models

import (
	"context"
	"errors"
	"strings"

	"ocena/internal/base/throttle"
	"ocena/internal/parts/store"
)

// pacing is what a run has learned of an endpoint.
type pacing struct {
	Concurrency int `json:"concurrency"`
}

// Limiter drives an endpoint, from the concurrency that it last ended on.
func (p *Pool) Limiter(ctx context.Context, endpoint string, opts throttle.Options) (*throttle.Limiter, error) {
	key := "pacing:" + endpoint
	if opts.Concurrency > 0 {
		key = "pinned:" + endpoint // a pinned concurrency says nothing about the endpoint
	}
	if p.limiters[key] != nil {
		return p.limiters[key], nil
	}
	if p.Store != nil {
		kept, err := store.Kept[pacing](ctx, p.Store, key)
		if err != nil {
			return nil, err
		}
		if kept != nil {
			opts.Start = kept.Concurrency
		}
	}
	if p.Progress != nil {
		opts.Events = p.Progress.Throttled
	}
	if p.Shared != nil {
		opts.Shared = p.Shared(endpoint, opts.RPM)
	}
	p.limiters[key] = throttle.New(opts)
	return p.limiters[key], nil
}

// KeepConcurrency stores each endpoint's concurrency for the next run.
func (p *Pool) KeepConcurrency(ctx context.Context) error {
	var errs []error
	for key, limiter := range p.limiters {
		if p.Store != nil && strings.HasPrefix(key, "pacing:") {
			errs = append(errs, store.Keep(ctx, p.Store, key, pacing{limiter.Concurrency()}))
		}
	}
	return errors.Join(errs...)
}
