package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/batch"
	"ocena/internal/parts/llm/provider"
	"ocena/internal/parts/store"
)

// models builds the clients of one operation, so that they share a budget and a
// cache, and one limiter for each endpoint.
type models struct {
	// store is nil for a run that keeps nothing.
	store  *store.Store
	prices llm.Prices
	// cache and budget may be nil.
	cache  judge.Cache
	budget throttle.Budget
	// batches, if set, sends the judges' requests through the batch APIs.
	batches batch.State
	// shared, if set, holds each endpoint's limits across processes.
	shared      fleet.Limits
	concurrency int
	progress    func(Event)

	limiters map[string]*throttle.Limiter
	batchers []*batch.Client
}

// pacing is what a run has learned of an endpoint.
type pacing struct {
	Level int `json:"level"`
}

// limiter starts at the level that the endpoint last ended on.
func (m *models) limiter(ctx context.Context, endpoint string, opts throttle.Options) (*throttle.Limiter, error) {
	key := "pacing:" + endpoint
	if opts.Concurrency > 0 {
		key = "pinned:" + endpoint // a pinned level says nothing about the endpoint
	}
	if m.limiters[key] != nil {
		return m.limiters[key], nil
	}
	if m.store != nil {
		kept, err := recalled[pacing](ctx, m.store, key)
		if err != nil {
			return nil, err
		} else if kept != nil {
			opts.Start = kept.Level
		}
	}
	opts.Events = func(e throttle.Event) { m.progress(Event{Throttle: &e}) }
	if m.shared != nil {
		opts.Shared = m.shared.Pace(endpoint, opts.RPM)
	}
	if m.limiters == nil {
		m.limiters = map[string]*throttle.Limiter{}
	}
	m.limiters[key] = throttle.New(opts)
	return m.limiters[key], nil
}

// rememberLevels keeps each endpoint's level for the next run.
func (m *models) rememberLevels(ctx context.Context) error {
	var errs []error
	for key, limiter := range m.limiters {
		if strings.HasPrefix(key, "pacing:") {
			errs = append(errs, remember(ctx, m.store, key, pacing{limiter.Level()}))
		}
	}
	return errors.Join(errs...)
}

// client calls a model within its endpoint's limits and the budget.
func (m *models) client(ctx context.Context, model config.Model) (llm.Client, error) {
	client, err := provider.New(model)
	if err != nil {
		return nil, err
	}
	opts := throttle.Options{Name: model.Model, Concurrency: model.Concurrency, RPM: model.RPM, Timeout: time.Duration(model.Timeout)}
	if m.concurrency > 0 {
		opts.Concurrency = m.concurrency
	}
	limiter, err := m.limiter(ctx, ocena.Digest([]byte(model.Provider+" "+model.BaseURL+" "+model.Model)), opts)
	if err != nil {
		return nil, err
	}
	return llm.Budgeted(llm.Throttled(client, limiter), model, m.prices, m.budget)
}

func (m *models) judge(ctx context.Context, model config.Model) (*judge.Judge, error) {
	if m.batches == nil {
		client, err := m.client(ctx, model)
		return judge.New(model, client, m.prices, m.cache), err
	}
	api, err := provider.NewBatcher(model)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%d-%s", len(m.batchers), model.Model)
	client, err := batch.New(api, batch.Options{Name: name, Model: model, Prices: m.prices, State: m.batches, Budget: m.budget})
	if err != nil {
		return nil, err
	}
	m.batchers = append(m.batchers, client)
	return judge.New(model, client, m.prices, m.cache), nil
}

// flush waits for all judges' batches side by side.
func (m *models) flush(ctx context.Context) error {
	errs := make([]error, len(m.batchers))
	var wait sync.WaitGroup
	for i, client := range m.batchers {
		wait.Go(func() { errs[i] = client.Flush(ctx, func(p batch.Progress) { m.progress(Event{Batch: &p}) }) })
	}
	wait.Wait()
	return errors.Join(errs...)
}

// runMemos are the memos that belong to one run.
type runMemos struct {
	store *store.Store
	runID string
}

func (r runMemos) Get(ctx context.Context, key string) ([]byte, error) {
	return r.store.Memo(ctx, "run:"+r.runID+":"+key)
}

func (r runMemos) Put(ctx context.Context, key string, value []byte) error {
	return r.store.Remember(ctx, "run:"+r.runID+":"+key, value)
}
