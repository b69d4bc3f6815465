package run

import (
	"context"

	"ocena/internal/base/budget"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/models"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/source"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/check"
	"ocena/internal/parts/store"
	"ocena/internal/parts/traces/live"
)

// buildRunner builds the judges, and starts the agent or finds the workers.
func (x *execution) buildRunner(ctx context.Context) error {
	past, err := x.readPast(ctx)
	if err != nil {
		return err
	}
	options := x.modelOptions()
	var place runner.Place
	if x.request.Distributed {
		if place, err = x.offerToWorkers(ctx, &options); err != nil {
			return err
		}
	}
	x.models = models.NewPool(options)
	grader, err := x.newGrader(ctx, x.models, past)
	if err != nil {
		return err
	}
	if place == nil {
		from, err := x.openSource(ctx, grader, past)
		if err != nil {
			return err
		}
		place = runner.Here(from)
	}
	x.runner = &runner.Runner{
		Place:    place,
		Grader:   grader,
		Recorder: x.storage,
		Flush:    x.models.Flusher(),
		Slowest:  past.latency,
		Events:   x.onTrial,
	}
	if x.gate.Baseline != nil {
		x.runner.Confirmations = x.confirmations
	}
	if x.request.FailFast {
		x.runner.Stop = x.gate.Doomed(x.cases)
	}
	return nil
}

func (x *execution) onTrial(e runner.Event) {
	if x.load != nil && e.Kind == runner.Ended {
		x.load.watch.graded(&e.Result)
	}
	x.env.Progress.Trials(e)
}

func (x *execution) confirmations(ctx context.Context) ([]string, error) {
	if x.load != nil {
		x.load.easeOff()
	}
	results, err := x.storage.results(ctx)
	if err != nil {
		return nil, err
	}
	return x.gate.Next(summary.Of(x.cases, results)), nil
}

func (x *execution) modelOptions() models.Options {
	options := models.Options{
		Prices:      x.settings.Prices,
		Store:       x.storage.store(),
		NoCache:     x.request.NoCache,
		Budget:      x.env.Budget,
		Concurrency: x.request.Concurrency,
		Accepted:    x.acceptedLoad,
		Progress:    x.env.Progress,
	}
	if left := x.budgetLeft(); left != nil && options.Budget == nil {
		options.Budget = budget.New(*left)
	}
	if x.request.Batch {
		options.Batches = batchState{options.Store, x.record.ID}
	}
	return options
}

// budgetLeft is in US dollars, or nil if there is no limit.
func (x *execution) budgetLeft() *float64 {
	if x.request.Budget == nil || x.newBudget {
		return x.request.Budget
	}
	left := *x.request.Budget - x.record.Calibration.Cost.USD
	for i := range x.saved {
		left -= x.saved[i].JudgeCost.USD
		if !x.request.recorded() {
			left -= x.saved[i].AgentCost.USD
		}
	}
	return new(max(0, left))
}

func (s *Spec) newGrader(ctx context.Context, pool *models.Pool, past *past) (*grade.Grader, error) {
	cheap, strict, err := pool.Judges(ctx, s.judges)
	return &grade.Grader{
		Checker:    check.New(s.project.Dir, s.request.Host.Checks...),
		Cheap:      cheap,
		Strict:     strict,
		ChecksOnly: s.request.ChecksOnly,
		Distrusted: past.judgedFailing,
		Secrets:    s.project.Secrets(),
	}, err
}

// Grader builds a spec's checks and judges, for grading that stores no run.
func Grader(ctx context.Context, spec *Spec) (*grade.Grader, error) {
	x := newExecution(spec, Env{})
	db, err := spec.project.Store(ctx)
	if err != nil {
		return nil, err
	}
	x.storage = newDatabase(db, x.record)
	past, err := x.readPast(ctx)
	if err != nil {
		return nil, err
	}
	return spec.newGrader(ctx, models.NewPool(x.modelOptions()), past)
}

func (x *execution) openSource(ctx context.Context, grader *grade.Grader, past *past) (source.Source, error) {
	price := x.models.Prices.Cost
	if x.recording != nil {
		return source.Recorded(x.recording, price), nil
	}
	load, err := x.openAgentLoad(ctx)
	if err != nil {
		return nil, err
	}
	x.load = load
	from := &source.Live{Limiter: load.Limiter, CheckTurn: grader.Turn, Price: price, Answered: load.watch.answered}
	if x.models.Budget != nil {
		from.Budget = x.models.Budget.ForAgent(past.usualCost)
	}
	if x.simulator != nil {
		// A user cannot wait a day for each message, so this client never batches.
		client, err := x.models.Client(ctx, *x.simulator)
		if err != nil {
			return nil, err
		}
		from.User = agent.NewSimulator(*x.simulator, client, x.models.Prices)
	}
	env := agent.Env{Dir: x.project.Dir, Prices: x.settings.Prices, InProcess: x.request.Host.Func}
	if x.request.Checkout != nil {
		env.Dir = x.request.Checkout.Dir
	}
	started, err := live.New(ctx, x.agent, env)
	if err != nil {
		return nil, err
	}
	x.onClose(started.Close)
	from.Agent = started
	return from, nil
}

// batchState keeps the ids of a run's batches among the database's memos.
type batchState struct {
	db    *store.Store
	runID string
}

func (b batchState) Get(ctx context.Context, key string) ([]byte, error) {
	return b.db.Memo(ctx, "run:"+b.runID+":"+key)
}

func (b batchState) Put(ctx context.Context, key string, value []byte) error {
	return b.db.Remember(ctx, "run:"+b.runID+":"+key, value)
}
