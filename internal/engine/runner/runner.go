// Package runner carries out a run. It calls the agent for each planned trial,
// saves the transcript, and only then has it graded, so that whatever is cut
// off can be taken up again from what was saved.
package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/grade"
)

// ErrFailFast is returned by a run that Runner.Stop ended.
var ErrFailFast = errors.New("stopped early, as the gate can no longer hold")

// Recorder keeps a run's trials. It is safe for concurrent use.
type Recorder interface {
	// Save queues a copy of the trial, in place of any with its case and number.
	// Trials become durable in the order in which they were saved.
	Save(t *ocena.Trial) error
	// Load sees all that was saved.
	Load(ctx context.Context, caseID string, n int) (*ocena.Trial, error)
}

// Planner chooses trials by the outcome of others.
type Planner interface {
	// Next names the cases to try once more, as Confirmation trials. It is given
	// all results so far, by case and number, and asked until it names none.
	Next(results []ocena.Result) []string
}

// Simulator plays the user of a case that describes one.
type Simulator interface {
	// Next is the user's next message, unless the user is done, as they must
	// be once the case's most turns are used up.
	Next(ctx context.Context, c *ocena.Case, t *ocena.Transcript) (input string, done bool, cost ocena.Cost, err error)
}

// Runner needs a Grader, a Recorder, and an Agent, Recorded or Elsewhere. The
// rest is optional. It must not be copied or changed once in use.
type Runner struct {
	Agent ocena.Agent
	// Recorded stands in for the agent. Of its trial, the transcript, the fault
	// and the user's cost are kept. An error that is no *ocena.Fault ends the run.
	Recorded func(c *ocena.Case, n int) (*ocena.Trial, error)
	// Elsewhere stands in for the agent too, and for the ladder.
	Elsewhere Elsewhere
	User      Simulator
	Grader    *grade.Grader
	Recorder  Recorder
	Planner   Planner

	// Limiter is the agent's. Retries and new levels are its own events.
	Limiter *throttle.Limiter
	// Budget is charged with the cost of the agent's replies. Leave it nil for
	// an agent whose model client charges the budget itself.
	Budget *budget.Agent
	// Price prices a reply that reports its usage but no cost.
	Price func(model string, u ocena.Usage) ocena.Cost
	// Flush submits the requests that judges deferred, and waits for the replies.
	Flush func(ctx context.Context) error
	// Slowest is how long each case took before. The slowest start first.
	Slowest map[string]time.Duration
	// Stop is shown the result of each counted trial, those of a resumed run
	// too, and again if the audit overturns a pass. True ends the run.
	Stop func(ocena.Result) bool
	// Events is called for progress. Calls to it and to Stop never overlap.
	Events func(Event)

	once    sync.Once
	limiter *throttle.Limiter
}

// Kind says what an Event reports.
type Kind int

const (
	// Planned adds Count trials to those that will end: first all that the run
	// has left to do, then each wave of confirmations.
	Planned Kind = iota + 1
	// Ended gives a trial's Result, once for each that was Planned.
	Ended
	// Auditing starts a round of the audit, over Count trials.
	Auditing
	// Overturned gives the new Result of a trial that the audit failed.
	Overturned
	// Flushing starts the wait for a batch, which Count trials depend on.
	Flushing
)

// Event is a step in a run's progress.
type Event struct {
	Kind   Kind
	Count  int
	Result ocena.Result
}

// Run carries out trials 1 to Repeat of each case, then the audit, then the
// Planner's confirmations. Saved are the results that the Recorder already has,
// when a run is resumed: the agent is called only for trials that are missing
// or met a fatal fault, and the judges only for what is ungraded.
//
// Run returns nil once every trial has an outcome. Otherwise the run can be
// resumed, and the error is the Recorder's, the context's, or the reason for a
// graceful stop, before which answers in flight were finished and saved:
// ErrFailFast, budget.ErrSpent or a fatal *ocena.Fault.
func (r *Runner) Run(ctx context.Context, cases []ocena.Case, saved []ocena.Result) error {
	x := r.start(ctx)
	defer x.close()
	x.ledger = newLedger(cases, saved, r.Planner != nil)

	x.carryOut(x.plan(cases, saved))
	for r.Planner != nil && x.going.Err() == nil {
		wave := x.confirmations()
		if wave == nil {
			break
		}
		x.carryOut(wave)
	}
	return x.err()
}

// Try carries out one trial for a worker: it waits for the Limiter, calls the
// agent, saves to the given recorder and grades. With a trial that an earlier
// delivery saved, it goes on from there as a resumed run would; saved is
// otherwise nil. Its errors are those of Run. The audit is left to the Run that
// handed the trial out.
func (r *Runner) Try(ctx context.Context, recorder Recorder, c *ocena.Case, n int, role ocena.Role, saved *ocena.Result) error {
	j := job{c: c, n: n, role: role, saved: saved != nil}
	if j.saved && !unfinished(saved) {
		return nil
	}
	x := r.start(ctx)
	defer x.close()
	x.ledger = newLedger(nil, nil, false)
	x.recorder = recorder
	x.dispatch(j)
	x.pool.wait()
	return x.err()
}
