package models

import (
	"context"
	"errors"

	"ocena/internal/base/throttle"
	"ocena/internal/parts/store"
)

// Endpoint is a limiter, with what is known of the concurrency that it can take.
type Endpoint struct {
	*throttle.Limiter
	// Known is from earlier runs. A Max that is set here is kept for the next.
	Known  throttle.Load
	Pinned bool
	name   string
	// Temporary means that what this run learns of it is not kept for the next.
	Temporary bool
}

// load leaves Start as it was if pinned, since that says nothing about the endpoint.
func (e *Endpoint) load() throttle.Load {
	if e.Pinned {
		return e.Known
	}
	return throttle.Load{Start: e.Concurrency(), Max: e.Known.Max}
}

// Endpoint gives the one limiter for an address. Its name is the same in every
// checkout, as the address may not be. Unless pinned, it starts where its last
// run ended, and stays below any strain that runs have found.
func (p *Pool) Endpoint(ctx context.Context, name, address string, opts throttle.Options) (*Endpoint, error) {
	key := endpointKey{address, opts.Concurrency > 0}
	if p.endpoints[key] != nil {
		return p.endpoints[key], nil
	}
	known := p.Accepted[name]
	if p.Store != nil {
		kept, err := store.Kept[throttle.Load](ctx, p.Store, key.memo())
		if err != nil {
			return nil, err
		}
		if kept != nil {
			known = kept.Or(known)
		}
	}
	opts.Start = known.Start
	opts.Max = throttle.Lower(opts.Max, known.Max)
	if p.Progress != nil {
		opts.Events = p.Progress.Throttled
	}
	if p.Shared != nil {
		opts.Shared = p.Shared(address, opts.RPM)
	}
	p.endpoints[key] = &Endpoint{Limiter: throttle.New(opts), Known: known, Pinned: key.pinned, name: name}
	return p.endpoints[key], nil
}

type endpointKey struct {
	address string
	pinned  bool
}

func (k endpointKey) memo() string { return "pacing:" + k.address }

// Loads is what is now known of each endpoint, by name, or nil if nothing is.
func (p *Pool) Loads() (loads map[string]throttle.Load) {
	for _, e := range p.endpoints {
		if e.load() == (throttle.Load{}) {
			continue
		}
		if loads == nil {
			loads = map[string]throttle.Load{}
		}
		loads[e.name] = e.load().Or(loads[e.name])
	}
	return loads
}

// KeepConcurrency stores what is known of each endpoint for the next run.
func (p *Pool) KeepConcurrency(ctx context.Context) error {
	var errs []error
	for key, e := range p.endpoints {
		if p.Store != nil && !e.Temporary && (!e.Pinned || e.Known.Max > 0) {
			errs = append(errs, store.Keep(ctx, p.Store, key.memo(), e.load()))
		}
	}
	return errors.Join(errs...)
}
