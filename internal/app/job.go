package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/git"
	"ocena/internal/engine/fleet"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/models"
	"ocena/internal/engine/runner"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/check"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/store"
)

// Job is a run that has been checked and is ready to go. No call has been made.
type Job struct {
	app      *App
	opts     RunOptions
	settings *config.Settings
	cases    []ocena.Case
	agent    config.Agent
	// judges holds the ladder, cheap first; its last has the final word.
	judges    []config.Model
	simulator *config.Model
	trust     trust

	store *store.Store
	run   *store.Run
	saved []ocena.Result // what a resumed run has already
	// budgetIsTotal says that what a resumed run has spent comes off its budget.
	budgetIsTotal bool
	usualCost     float64
	runner        *runner.Runner
	models        *models.Pool
	// limits are set if the run is distributed, in its workers too.
	limits fleet.Limits
	// regression is set by --baseline.
	regression *regression
	// checkout is where the agent runs, if not in the project folder.
	checkout string
	// live are the watches that are read once the agent has started.
	live []watch
	// closers run in reverse when the job is closed.
	closers []func() error
}

// Prepare checks everything about a run that can be checked without a call,
// and reports all that is wrong together. The caller closes the job.
func (a *App) Prepare(ctx context.Context, opts RunOptions) (*Job, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	j := &Job{app: a, opts: opts, runner: new(runner.Runner)}
	if err := j.prepare(ctx); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

func (j *Job) prepare(ctx context.Context) error {
	var resumed *store.Run
	var err error
	if j.opts.Resume {
		if resumed, err = j.adoptChoices(ctx); err != nil {
			return err
		}
	}
	if err := j.distributable(); err != nil {
		return err
	}
	if j.opts.Distributed {
		j.opts.Workers = store.WorkerOptions{Concurrency: j.opts.Concurrency, NoCache: j.opts.NoCache}
	}
	// git is a process of its own, so it works while the cases load.
	var state git.State
	gitDone := make(chan error, 1)
	go func() {
		var err error
		state, err = j.app.GitState(ctx)
		gitDone <- err
	}()
	if err := j.load(ctx); err != nil {
		return err
	}
	if err := <-gitDone; err != nil && ctx.Err() == nil {
		j.app.Warn(fmt.Sprintf("the run is stored without a commit, since git could not read the repository: %v", err))
	}
	if err := j.describe(ctx, state); err != nil {
		return err
	}
	if err := j.findBaseline(ctx); err != nil || resumed == nil {
		return cmp.Or(err, ctx.Err())
	}
	return j.resume(ctx, resumed)
}

// load reads the settings and cases, and finds the agent and models that they need.
func (j *Job) load(ctx context.Context) error {
	var parent *store.Run
	var err error
	if j.opts.Regrade != "" {
		if parent, err = j.inherit(ctx); err != nil {
			return err
		}
	}
	all, casesErr := j.app.Cases(j.opts.CaseFiles)
	if j.settings, err = j.app.Settings(); err != nil {
		return casesErr // which has the settings' problems too
	}
	var agentErr error
	if parent == nil && j.opts.Answers == "" {
		j.agent, agentErr = j.settings.Agent(j.opts.Agent)
		j.opts.Agent, j.opts.Source = j.agent.Name, agent.Endpoint(j.agent)
	}
	if casesErr == nil {
		casesErr = j.choose(ctx, all)
	}
	if casesErr != nil {
		return errors.Join(casesErr, agentErr)
	}
	j.runner.Grader = &grade.Grader{Checker: check.New(j.app.Dir), ChecksOnly: j.opts.ChecksOnly, Secrets: j.app.Secrets()}
	switch {
	case parent != nil:
		agentErr = j.useStored(ctx, parent)
	case j.opts.Answers != "":
		agentErr = j.useAnswers(all)
	default:
		agentErr = errors.Join(agentErr, j.findSimulator())
	}
	return errors.Join(agentErr, j.findJudges(), j.readLabels(all), j.limitTrials())
}

func (j *Job) limitTrials() error {
	if trials := j.trials(); trials > ocena.MaxTrials {
		return fmt.Errorf("the run would have %d trials, over the limit of %d; lower --repeat, or select cases with --set", trials, ocena.MaxTrials)
	}
	return nil
}

func (j *Job) trials() (n int) {
	for i := range j.cases {
		n += min(j.cases[i].Repeat, ocena.MaxTrials+1)
	}
	return n
}

// describe says what is about to be tested. A regrade's answers are of its
// parent's commit, which useStored has filled in.
func (j *Job) describe(ctx context.Context, state git.State) (err error) {
	if j.run == nil {
		j.run = &store.Run{Kind: store.KindRun, Agent: cmp.Or(j.agent.Name, store.Recorded), GitSHA: state.SHA, GitDirty: state.Changes != ""}
		j.opts.AgentModel = j.agentModel()
		j.run.GitChanges, j.run.Uncommitted, j.run.AgentModel = state.Changes, state.Files, cmp.Or(j.opts.AgentModel, unknownModel)
	}
	j.run.StartedAt, j.run.Label, j.run.ChecksOnly = j.app.Now(), j.opts.Label(), j.opts.ChecksOnly
	j.run.Options = j.opts.Options
	return j.fingerprint(ctx)
}

// notePrices keeps in the run the prices of the models that it has used.
func (j *Job) notePrices(agentModels []string) (err error) {
	rates := map[string]llm.Rate{}
	for _, model := range agentModels {
		if rate, ok := llm.Prices(j.settings.Prices).Rate(model); ok {
			rates[model] = rate
		}
	}
	for _, model := range j.judges {
		if rate, ok := llm.Prices(j.settings.Prices).With(model).Rate(model.Model); ok {
			rates[model.Model] = rate
		}
	}
	j.run.Prices, err = json.Marshal(rates)
	return err
}

// Close stops what the job started.
func (j *Job) Close() error {
	var errs []error
	for _, closer := range slices.Backward(j.closers) {
		errs = append(errs, closer())
	}
	j.closers = nil
	return errors.Join(errs...)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
