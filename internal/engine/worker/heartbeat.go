package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"ocena/internal/engine/fleet"
)

// heartbeat keeps a worker's row up to date. It is safe for concurrent use.
type heartbeat struct {
	db     *Fleet
	worker string
	// changed asks for a beat before the next is due.
	changed chan struct{}
	stopped chan struct{}
	loop    sync.WaitGroup

	mu          sync.Mutex
	queue       string
	concurrency int
	jobs        map[int64]bool
	refusals    map[string]string // by queue
}

func (f *Fleet) startHeartbeat(ctx context.Context, worker string, events func(fleet.Event)) (*heartbeat, error) {
	h := &heartbeat{
		db:       f,
		worker:   worker,
		changed:  make(chan struct{}, 1),
		stopped:  make(chan struct{}),
		jobs:     map[int64]bool{},
		refusals: map[string]string{},
	}
	if err := h.beat(ctx); err != nil {
		return nil, err
	}
	h.loop.Go(func() { h.repeat(events) })
	return h, nil
}

func (h *heartbeat) repeat(events func(fleet.Event)) {
	failures := 0
	for {
		select {
		case <-h.stopped:
			return
		case <-h.changed:
		case <-time.After(h.db.Silence / 10):
		}
		err := h.beat(context.Background())
		if err == nil {
			failures = 0
			continue
		}
		failures++
		if failures == reportAfter {
			events(outageEvent(err))
		}
	}
}

func (h *heartbeat) beat(ctx context.Context) error {
	h.mu.Lock()
	jobs := slices.AppendSeq([]int64{}, maps.Keys(h.jobs))
	args := []any{h.worker, h.queue, h.concurrency, jobs, maps.Clone(h.refusals)}
	h.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, h.db.Silence/2)
	defer cancel()
	_, err := h.db.pool.Exec(ctx, `INSERT INTO workers VALUES ($1, now(), $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET (seen, offer, slots, jobs, refusals) = (now(), $2, $3, $4, $5)`, args...)
	return err
}

// stop signs the worker off.
func (h *heartbeat) stop() {
	close(h.stopped)
	h.loop.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), h.db.Silence/4)
	defer cancel()
	_ = h.db.exec(ctx, "DELETE FROM workers WHERE id = $1", h.worker) // else silence says the same
}

// beatSoon is for a change that the coordinator should hear of at once.
func (h *heartbeat) beatSoon() {
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

// setQueue says which queue the worker has joined, or with "" that it is idle.
func (h *heartbeat) setQueue(queue string, concurrency int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queue = queue
	h.concurrency = concurrency
	delete(h.refusals, queue)
	h.beatSoon()
}

func (h *heartbeat) setRefusal(queue, reason string) (previous string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	previous = h.refusals[queue]
	h.refusals[queue] = reason
	h.beatSoon()
	return previous
}

func (h *heartbeat) forgetRefusal(queue string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.refusals, queue)
}

func (h *heartbeat) addJob(id int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.jobs[id] = true
}

func (h *heartbeat) removeJob(id int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.jobs, id)
}

func (h *heartbeat) jobCount() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.jobs)
}
