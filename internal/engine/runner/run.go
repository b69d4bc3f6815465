package runner

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"ocena"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/grade"
)

// readers is how many recorded trials are read and checked at once.
const readers = 8

// run is the state of one call of Run.
type run struct {
	*Runner
	// Each context ends with the one before. When ctx ends, work is cut off;
	// when judging ends, the judges' is; when going ends, nothing new starts.
	ctx, judging, going context.Context
	abort, stop         context.CancelCauseFunc
	stopJudging         context.CancelFunc

	recorder Recorder
	pool     pool
	room     *semaphore.Weighted // for trials that wait for a judge
	audit    grade.Audit

	mu       sync.Mutex
	ledger   *ledger
	deferred []job
}

// job is one trial to carry out.
type job struct {
	c    *ocena.Case
	n    int
	role ocena.Role
	// saved means that the Recorder has the trial, though unfinished.
	saved bool
	// audit means that the trial is only being audited.
	audit bool
	// cheap means that it waits for the cheap judge's batch.
	cheap bool
}

func (r *Runner) start(ctx context.Context) *run {
	r.once.Do(func() {
		switch r.limiter = r.Limiter; {
		case r.Recorded != nil:
			r.limiter = throttle.New(throttle.Options{Concurrency: readers})
		case r.limiter == nil:
			r.limiter = throttle.New(throttle.Options{})
		}
	})
	x := &run{Runner: r, recorder: r.Recorder, pool: pool{tasks: make(chan func())}, room: semaphore.NewWeighted(roomBytes)}
	x.ctx, x.abort = context.WithCancelCause(ctx)
	x.judging, x.stopJudging = context.WithCancel(x.ctx)
	x.going, x.stop = context.WithCancelCause(x.judging)
	return x
}

func (x *run) close() {
	x.abort(nil)
	close(x.pool.tasks)
}

// err is the gravest reason why the run ended early.
func (x *run) err() error {
	if x.ctx.Err() != nil {
		return context.Cause(x.ctx)
	}
	return context.Cause(x.going)
}

// carryOut takes the jobs as far as they can go.
func (x *run) carryOut(jobs iter.Seq[job]) {
	if x.Elsewhere != nil {
		x.handOver(jobs)
		return
	}
	for j := range jobs {
		if !x.dispatch(j) {
			break
		}
	}
	x.pool.wait()
	x.finishJudging()
}

// dispatch starts a job once the agent has room for it, so that there are never
// more goroutines than trials in flight. It reports whether it did, and then
// calls answered, if set, when the job is done with the agent.
func (x *run) dispatch(j job) bool {
	slot, err := x.limiter.Acquire(x.going)
	if err != nil {
		return false
	}
	x.pool.do(func() {
		t := x.answer(j, slot)
		// The slot is kept until the judges have room, or answers would pile up.
		leave := x.enter(t)
		slot.Release()
		if leave != nil {
			defer leave()
			x.judge(j, t)
		}
	})
	return true
}

func (x *run) save(t *ocena.Trial) bool {
	if err := x.recorder.Save(t); err != nil {
		x.abort(fmt.Errorf("saving trial %d of %s: %w", t.N, t.CaseID, err))
		return false
	}
	return true
}

// load returns nil if the run cannot go on.
func (x *run) load(c *ocena.Case, n int) *ocena.Trial {
	t, err := x.recorder.Load(x.ctx, c.ID, n)
	if err == nil && t == nil {
		err = errors.New("it is not there")
	}
	if err != nil {
		x.abort(fmt.Errorf("reading trial %d of %s: %w", n, c.ID, err))
		return nil
	}
	return t
}

// report makes a saved result known.
func (x *run) report(kind Kind, result *ocena.Result) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.ledger.note(result)
	if x.Events != nil {
		x.Events(Event{Kind: kind, Result: *result})
	}
	x.failFast(result)
}

func (x *run) failFast(result *ocena.Result) {
	if x.Stop != nil && result.Role == ocena.Counted && x.Stop(*result) {
		x.stop(ErrFailFast)
		x.stopJudging()
	}
}

func (x *run) announce(kind Kind, count int) {
	if x.Events != nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.Events(Event{Kind: kind, Count: count})
	}
}

// pool runs each task at once, on a goroutine that it has used before where it
// can: growing a new stack costs as much as a trial's checks.
type pool struct {
	tasks chan func()
	busy  sync.WaitGroup
}

func (p *pool) do(task func()) {
	p.busy.Add(1)
	select {
	case p.tasks <- task:
	default:
		go func() {
			for ; task != nil; task = <-p.tasks {
				task()
				p.busy.Done()
			}
		}()
	}
}

func (p *pool) wait() { p.busy.Wait() }
