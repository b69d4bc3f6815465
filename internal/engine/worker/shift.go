package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"ocena"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
	"ocena/internal/parts/store/postgres"
)

// River allows no more on one queue.
const maxSlots = river.QueueNumWorkersMax

// shift works one offer's jobs.
type shift struct {
	river.WorkerDefaults[trialArgs]
	worker *worker
	run    fleet.Shift
	limits *limits
	// leave takes no more jobs, but finishes those under way.
	leave func()
	done  atomic.Int64
}

// serve works on an offer until it is over, or until ctx ends and the trials
// under way have too.
func (w *worker) serve(ctx context.Context, o offerView) {
	work, cutOff := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cutOff(nil)
	s := &shift{worker: w, limits: w.limits(o.ID, w.id, o.Budgeted, cutOff)}
	stay := context.AfterFunc(ctx, func() { cutOff(nil) })
	var err error
	s.run, err = w.join(work, o.RunID, s.limits)
	if stay(); err != nil {
		if ctx.Err() == nil {
			w.refuse(o, err)
		}
		return
	}
	slots := min(s.run.Slots(), maxSlots)
	w.announce(func() {
		w.offer, w.slots = o.ID, slots
		delete(w.refusals, o.ID)
	})
	w.tell(fleet.Event{Kind: fleet.Joined, Worker: w.id, RunID: o.RunID, Count: slots})
	err = s.workQueue(ctx, work, slots)
	w.announce(func() { w.offer, w.slots = "", 0 })
	if err = errors.Join(err, s.run.Close()); err != nil {
		w.tell(fleet.Event{Kind: fleet.Trouble, Worker: w.id, RunID: o.RunID, Reason: err.Error()})
	}
	w.tell(fleet.Event{Kind: fleet.Left, Worker: w.id, RunID: o.RunID, Count: int(s.done.Load())})
}

func (s *shift) workQueue(ctx, work context.Context, slots int) error {
	w, id := s.worker, s.limits.id
	staying, leave := context.WithCancel(ctx)
	defer leave()
	s.leave = leave
	workers := river.NewWorkers()
	river.AddWorker(workers, s)
	client, err := w.client(river.Config{ID: w.id, Workers: workers, Queues: map[string]river.QueueConfig{id: {MaxWorkers: slots}}})
	if err == nil {
		err = client.Start(work)
	}
	if err != nil {
		return err
	}
	stopped := client.Stopped()
	context.AfterFunc(staying, func() { _ = client.Stop(work) })
	defer context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if len(w.jobs) > 0 {
			w.tell(fleet.Event{Kind: fleet.Stopping, Worker: w.id, Count: len(w.jobs)})
		}
	})()
	for {
		select {
		case <-stopped:
			return nil
		case <-time.After(w.Poll):
		}
		offers, err := w.offers(work)
		// Between its waves a run keeps its workers, unless another needs them.
		switch mine := slices.IndexFunc(offers, func(o offerView) bool { return o.ID == id }); {
		case err != nil:
		case mine < 0:
			s.limits.cutOff(errWithdrawn)
		case !offers[mine].Heard, !offers[mine].Open && slices.ContainsFunc(offers, w.wants):
			leave()
		}
	}
}

// Work completes a job whose trial has ended, cancels one that must not start,
// and fails one that another worker should have.
func (s *shift) Work(ctx context.Context, job *river.Job[trialArgs]) error {
	defer s.hold(job.ID)()
	var halted bool
	if err := s.limits.ask(ctx, []any{&halted}, "SELECT halt IS NOT NULL FROM offers WHERE id = $1", s.limits.id); err != nil {
		return err
	}
	if halted {
		s.leave()
		return river.JobCancel(errors.New("the run has stopped"))
	}
	err := s.run.Try(ctx, job.Args.Task)
	fault, fatal := errors.AsType[*ocena.Fault](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, throttle.ErrBudget):
		return river.JobCancel(s.halt(ctx, throttle.ErrBudget))
	case fatal:
		_ = s.halt(ctx, fmt.Errorf("%w (on worker %s)", fault, s.worker.id))
	case err != nil: // it joins again, with fresh connections
		s.worker.tell(fleet.Event{Kind: fleet.Trouble, Worker: s.worker.id, Reason: err.Error()})
		s.leave()
		return errors.New(storable(err.Error()))
	}
	s.done.Add(1)
	// Left to itself, River would take up to a quarter of a second to say so.
	_ = pgx.BeginFunc(ctx, s.worker.pool, func(tx pgx.Tx) error {
		_, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job)
		return err
	})
	return nil
}

// hold has heartbeats list a job until it is released.
func (s *shift) hold(job int64) (release func()) {
	w := s.worker
	w.mu.Lock()
	defer w.mu.Unlock()
	w.jobs[job] = true
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.jobs, job)
	}
}

func (s *shift) halt(ctx context.Context, why error) error {
	if err := postgres.Retry(ctx, func() error { return s.worker.halt(ctx, s.limits.id, why.Error()) }); err != nil {
		s.limits.cutOff(err)
	}
	s.leave()
	return why
}
