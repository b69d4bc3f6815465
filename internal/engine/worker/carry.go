package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
	"ocena/internal/engine/runner"
	"ocena/internal/parts/store/postgres"
)

const (
	// backlog is how many jobs wait beyond those that workers hold. A run may
	// have a million trials, and the whole queue is read at every look.
	backlog = 256
	// maxLosses ends a run in which one trial brings down every worker that takes it.
	maxLosses = 5
)

// wave is one call of Carry. Each step compares the queue with what should be
// in it, so a step that a lost connection cut short can simply be taken again.
type wave struct {
	*offer
	waiting, out []runner.Task
	losses       map[runner.Task]int
	ended        func([]runner.Task) error
	// why is the reason for starting no more trials.
	why error

	contact  contact
	attended time.Time // when there last was a willing worker, or no way to know
	slots    int       // how many trials the workers do at once
	over     bool
}

func (o *offer) Carry(ctx, going context.Context, tasks []runner.Task, ended func([]runner.Task) error) error {
	if len(tasks) == 0 {
		return nil
	}
	w := &wave{offer: o, waiting: tasks, losses: map[runner.Task]int{}, ended: ended, attended: time.Now()}
	for {
		if w.why == nil {
			w.why = context.Cause(going)
		}
		failures := 0
		err := postgres.Retry(ctx, func() error {
			err := w.step(ctx)
			if err != nil {
				if failures++; failures == 2 { // one may be a connection that went stale
					o.tell(unanswered(err))
				}
				w.contact, w.attended = contact{}, time.Now().Add(o.Silence)
			}
			return err
		})
		if err != nil {
			return err
		}
		if w.over {
			return errors.Join(w.why, o.exec(ctx, "UPDATE offers SET open = false WHERE id = $1", o.id))
		}
		pause := o.Poll
		if len(w.out) <= w.slots { // the next trial to end may be the last, or hold up another
			pause /= 4
		}
		if err := throttle.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (w *wave) step(ctx context.Context) error {
	// After the halt, only a job that is then found running can still make a trial.
	halted := w.why != nil
	if halted {
		if err := w.halt(ctx, w.id, w.why.Error()); err != nil {
			return err
		}
	}
	v, err := w.look(ctx)
	if err != nil {
		return err
	}
	if v.halt != nil && w.why == nil {
		if w.why = errors.New(*v.halt); *v.halt == throttle.ErrBudget.Error() {
			w.why = throttle.ErrBudget
		}
	}
	steady := w.contact.steady(w.Silence)
	queued, running, err := w.collect(ctx, v.jobs, steady)
	if err != nil {
		return err
	}
	if w.budgeted && steady {
		if err := w.chargeTheDead(ctx); err != nil {
			return err
		}
	}
	left := len(w.waiting)+len(w.out) > 0
	if w.over = !left || halted && running == 0; left && w.why == nil {
		w.attend(v.workers)
		return w.supply(ctx, queued)
	}
	return nil
}

// collect passes on the trials that have ended, and removes the jobs that are
// over or lost. It returns the tasks that still have a job, and how many
// of those are under way.
func (w *wave) collect(ctx context.Context, jobs []jobView, steady bool) (queued map[runner.Task]bool, underWay int, err error) {
	queued, done := map[runner.Task]bool{}, map[runner.Task]bool{}
	var over []int64
	var lost []jobView
	for _, job := range jobs {
		running := job.State == rivertype.JobStateRunning
		switch {
		case job.State == rivertype.JobStateCompleted:
			done[job.Args.Task] = true
		case job.State == rivertype.JobStateCancelled: // it met the halt
		case job.State == rivertype.JobStateDiscarded, running && (job.Gone || job.Silent && steady):
			lost = append(lost, job)
		default:
			if queued[job.Args.Task] = true; running {
				underWay++
			}
			continue
		}
		over = append(over, job.ID)
	}
	if over == nil {
		return queued, underWay, nil
	}
	isDone := func(task runner.Task) bool { return done[task] }
	if err := w.ended(slices.DeleteFunc(slices.Clone(w.out), func(task runner.Task) bool { return !isDone(task) })); err != nil {
		return nil, 0, err
	}
	w.out = slices.DeleteFunc(w.out, isDone)
	if _, err := w.pool.Exec(ctx, "DELETE FROM river_job WHERE id = ANY ($1)", over); err != nil {
		return nil, 0, err
	}
	w.mourn(lost)
	return queued, underWay, nil
}

func (w *wave) mourn(lost []jobView) {
	news := map[fleet.Event]int{}
	for _, job := range lost {
		task := job.Args.Task
		news[fleet.Event{Kind: fleet.Lost, Worker: job.Holder, Reason: job.Error}]++
		if w.losses[task]++; w.losses[task] == maxLosses && w.why == nil {
			w.why = fmt.Errorf("workers lost trial %d of case %s %d times; see their logs", task.N, task.CaseID, maxLosses)
		}
	}
	for e, count := range news {
		e.Count = count
		w.tell(e)
	}
}

// attend stops a run that has gone too long without a worker.
func (w *wave) attend(workers []workerView) {
	if len(workers) == 0 && time.Now().Before(w.attended) { // they are still reconnecting
		return
	}
	var willing int
	if willing, w.slots = w.muster(workers); willing > 0 {
		w.attended = time.Now()
	} else if time.Since(w.attended) >= w.terms.Wait {
		w.why = errors.New("no worker is alive; start `ocena worker` in a checkout of this commit, on the same database")
		if len(workers) > 0 {
			w.why = fmt.Errorf("every worker refused it (%s: %s)", workers[0].ID, *workers[0].Refusal)
		}
	}
}

// supply gives a job to each task that is out and has none.
func (w *wave) supply(ctx context.Context, queued map[runner.Task]bool) error {
	room := w.slots + backlog
	if w.terms.Serial {
		room = 1
	}
	more := min(max(room-len(w.out), 0), len(w.waiting))
	w.out, w.waiting = append(w.out, w.waiting[:more]...), w.waiting[more:]
	var jobs []river.InsertManyParams
	for _, task := range w.out {
		if !queued[task] {
			// A trial that was lost goes to the front.
			opts := &river.InsertOpts{Queue: w.id, Priority: 2 - min(w.losses[task], 1)}
			jobs = append(jobs, river.InsertManyParams{Args: trialArgs{task}, InsertOpts: opts})
		}
	}
	if jobs == nil {
		return nil
	}
	_, err := w.queue.InsertManyFast(ctx, jobs)
	return err
}

// halt lets no more of an offer's trials start. The first reason stands.
func (f *Fleet) halt(ctx context.Context, offer, why string) error {
	_, err := f.pool.Exec(ctx, "UPDATE offers SET halt = $2 WHERE id = $1 AND halt IS NULL", offer, storable(why))
	return err
}
