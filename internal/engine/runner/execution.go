package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"

	"ocena"
	"ocena/internal/engine/grade"
	"ocena/internal/parts/casefile"
)

// execution is the state of one call of Run or Try.
type execution struct {
	*Runner
	// Each context ends with the one before. When ctx ends, work is cut off;
	// when judging ends, the judges' is; when starting ends, nothing new starts.
	ctx, judging, starting context.Context
	abort, stop            context.CancelCauseFunc
	stopJudging            context.CancelFunc

	recorder Recorder
	cases    []ocena.Case
	// caseByID is built on first use, as most runs need none.
	caseByID func() map[string]*ocena.Case
	// lastNumber has the highest number of each case's trials that are not counted.
	lastNumber map[string]int
	pool       pool
	room       *semaphore.Weighted // for trials that wait for a judge
	audit      grade.Audit

	mu       sync.Mutex
	deferred []task
}

// task is one trial to carry out.
type task struct {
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

func newExecution(ctx context.Context, r *Runner, recorder Recorder, cases []ocena.Case) *execution {
	x := &execution{
		Runner:     r,
		recorder:   recorder,
		cases:      cases,
		lastNumber: map[string]int{},
		pool:       pool{tasks: make(chan func())},
		room:       semaphore.NewWeighted(roomBytes),
	}
	x.caseByID = sync.OnceValue(func() map[string]*ocena.Case { return casefile.ByID(cases) })
	x.ctx, x.abort = context.WithCancelCause(ctx)
	x.judging, x.stopJudging = context.WithCancel(x.ctx)
	x.starting, x.stop = context.WithCancelCause(x.judging)
	return x
}

func (x *execution) close() {
	x.abort(nil)
	close(x.pool.tasks)
}

// err is the gravest reason why the run ended early.
func (x *execution) err() error {
	if x.ctx.Err() != nil {
		return context.Cause(x.ctx)
	}
	return context.Cause(x.starting)
}

// save reports whether the run can go on.
func (x *execution) save(t *ocena.Trial) bool {
	err := x.recorder.Save(t)
	if err != nil {
		x.abort(fmt.Errorf("saving trial %d of %s: %w", t.N, t.CaseID, err))
	}
	return err == nil
}

// load returns nil if the run cannot go on.
func (x *execution) load(c *ocena.Case, n int) *ocena.Trial {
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
func (x *execution) report(kind Kind, result *ocena.Result) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.Events != nil {
		x.Events(Event{Kind: kind, Result: *result})
	}
	x.failFast(result)
}

func (x *execution) failFast(result *ocena.Result) {
	if x.Stop != nil && result.Role == ocena.Counted && x.Stop(*result) {
		x.stop(ErrFailFast)
		x.stopJudging()
	}
}

func (x *execution) announce(kind Kind, count int) {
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
