package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/traces/live"
)

// agentModel is the model that the settings or the environment name, if any.
func (j *Job) agentModel() string {
	if chat := j.agent.Chat(); chat != nil {
		return chat.Model.Model
	}
	return cmp.Or(j.agent.Model, j.app.Getenv("AGENT_MODEL"))
}

// findSimulator asks for a model to play users only if a selected case has one.
func (j *Job) findSimulator() error {
	first := slices.IndexFunc(j.cases, func(c ocena.Case) bool { return c.User != nil && !j.runner.Grader.Skips(&c) })
	if first < 0 {
		return nil
	}
	model, err := j.settings.UserModel()
	if err != nil {
		return fmt.Errorf("case %s has a simulated user: %w", j.cases[first].ID, err)
	}
	j.simulator = &model
	return nil
}

// openAgent starts an agent, whose commands run in dir. The caller closes it.
func (a *App) openAgent(ctx context.Context, cfg config.Agent, dir string) (agent.Agent, error) {
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	return live.New(ctx, cfg, agent.Env{Dir: dir, Prices: settings.Prices, InProcess: a.host.Func})
}

// startAgent gives the runner its agent and limiter, and someone to play the users.
func (j *Job) startAgent(ctx context.Context) (err error) {
	pinned := cmp.Or(j.opts.Concurrency, j.agent.Concurrency)
	if pinned > 1 && agent.Serial(j.agent) {
		pinned = 1
		j.app.Warn("trials run one at a time, since they share what setup or state touches; if each has its own, set concurrency under the agent")
	}
	j.runner.Limiter, err = j.models.Limiter(ctx, j.opts.Source, throttle.Options{
		Name: "agent " + j.agent.Name, Max: agent.Concurrency(j.agent), Concurrency: pinned,
		RPM: j.agent.RPM, Timeout: cmp.Or(time.Duration(j.agent.Timeout), agent.DefaultTimeout),
	})
	if err != nil {
		return err
	}
	if j.models.Budget != nil {
		j.runner.Budget = j.models.Budget.ForAgent(j.usualCost)
	}
	if j.simulator != nil {
		// A user cannot wait a day for each message, so this client never batches.
		client, err := j.models.Client(ctx, *j.simulator)
		if err != nil {
			return err
		}
		j.runner.User = agent.NewSimulator(*j.simulator, client, j.models.Prices)
	}
	started, err := j.app.openAgent(ctx, j.agent, cmp.Or(j.checkout, j.app.Dir))
	if err != nil {
		return err
	}
	j.runner.Agent, j.closers = started, append(j.closers, started.Close)
	return nil
}
