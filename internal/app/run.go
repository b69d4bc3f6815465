package app

import (
	"context"
	"errors"
	"time"

	"ocena/internal/base/budget"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/models"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/llm/batch"
)

// Event is a step in an operation's progress. One field is set.
type Event struct {
	Runner   *runner.Event
	Throttle *throttle.Event
	Batch    *batch.Progress
	Fleet    *fleet.Event
	// Calibrating is the number of labels that the judge is about to be measured on.
	Calibrating int
}

// Run carries out the job. Once trials have begun it returns a report, whose
// gate says how the run ended, even if it was stopped or interrupted. An error
// beside no report means that nothing ran, or that the database failed.
func (j *Job) Run(ctx context.Context) (*summary.Run, error) {
	if err := j.assemble(ctx); err != nil {
		return nil, err
	}
	if err := j.watchLive(ctx); err != nil {
		return nil, err
	}
	if err := j.begin(ctx); err != nil {
		return nil, err
	}
	stopped := j.calibrate(ctx, j.runner.Run(ctx, j.cases, j.saved))
	if ctx.Err() != nil && stopped != nil {
		stopped = ctx.Err()
	}
	j.noteSpend()
	// What was learned is stored even after Ctrl-C.
	r, err := j.conclude(context.WithoutCancel(ctx), stopped)
	if err != nil {
		return nil, gate.NotMeasured(err)
	}
	return r, nil
}

// assemble builds the runner's parts, and starts the agent.
func (j *Job) assemble(ctx context.Context) (err error) {
	if j.store, err = j.app.Store(ctx); err != nil {
		return err
	}
	if j.opts.Progress == nil {
		j.opts.Progress = func(Event) {}
	}
	j.run.Name()
	if err := j.recallSpend(); err != nil {
		return err
	}
	j.models = models.NewPool(models.Options{Store: j.store, Prices: j.settings.Prices, Budget: j.budget(), Concurrency: j.opts.Concurrency, Progress: j.opts.Progress, NoCache: j.opts.NoCache})
	if j.opts.Batch {
		j.models.Batches = runMemos{j.store, j.run.ID}
	}
	j.runner.Price = j.models.Prices.Cost
	j.runner.Events = func(e runner.Event) { j.opts.Progress(Event{Runner: &e}) }
	if j.opts.FailFast {
		j.runner.Stop = j.rules().Doomed(j.cases)
	}
	if err := j.distribute(ctx); err != nil {
		return err
	}
	if err := errors.Join(j.hireJudges(ctx), j.recall(ctx)); err != nil || j.runner.Recorded != nil || j.runner.Elsewhere != nil {
		return err
	}
	return j.startAgent(ctx)
}

func (j *Job) budget() *budget.Budget {
	if j.opts.sharedBudget != nil {
		return j.opts.sharedBudget
	}
	if left := j.budgetLeft(); left != nil {
		return budget.New(*left)
	}
	return nil
}

func (j *Job) budgetLeft() *float64 {
	if j.opts.Budget == nil {
		return nil
	}
	left := *j.opts.Budget
	if j.budgetIsTotal {
		left -= j.trust.spent.Cost.USD
	}
	for i := 0; j.budgetIsTotal && i < len(j.saved); i++ {
		if left -= j.saved[i].JudgeCost.USD; j.runner.Recorded == nil {
			left -= j.saved[i].AgentCost.USD
		}
	}
	return new(max(0, left))
}

// begin stores the run as unfinished, with the trials that need no call.
func (j *Job) begin(ctx context.Context) (err error) {
	if j.opts.Resume {
		j.run.FinishedAt, j.run.Gate, j.run.Notes = time.Time{}, nil, nil
		j.noteSpend() // so that it outlasts a kill
		err = j.store.Update(ctx, j.run)
		j.run.Notes = nil
	} else if err = j.lock(ctx); err == nil {
		err = j.store.Create(ctx, j.run, j.settings.Snapshot(), j.cases)
	}
	if err != nil {
		return err
	}
	j.runner.Recorder = j.store.Recorder(j.run)
	if !j.opts.ChecksOnly {
		return nil
	}
	for i := range j.cases {
		for n := 1; j.runner.Grader.Skips(&j.cases[i]) && n <= j.cases[i].Repeat && err == nil; n++ {
			err = j.runner.Recorder.Save(grade.Skip(&j.cases[i], n))
		}
	}
	if err = errors.Join(err, j.store.Flush()); err == nil {
		j.saved, err = j.store.Results(ctx, j.run)
	}
	return err
}
