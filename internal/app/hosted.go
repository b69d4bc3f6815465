package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/models"
	"ocena/internal/engine/project"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/casefile"
	"ocena/internal/parts/check"
	"ocena/internal/parts/store"
)

// Host is what a Go program that links ocena brings to a run.
type Host struct {
	// Func, or else URL, is the agent, if either is set.
	Func ocena.AgentFunc
	URL  string
	// Checks each give a verdict on every transcript.
	Checks []check.Func
}

// Hosted is a run inside a Go program. It needs no database, and stores nothing.
type Hosted struct {
	job   *Job
	saved memory
}

// NewHosted loads the cases that opts select. No call is made.
func NewHosted(ctx context.Context, env project.Env, host Host, opts RunOptions) (*Hosted, error) {
	a := New(env)
	a.host = host
	j := &Job{app: a, opts: opts, runner: new(runner.Runner)}
	var loading []casefile.Option
	if len(host.Checks) > 0 {
		loading = append(loading, casefile.AllowNoChecks)
	}
	all, err := a.Cases(opts.CaseFiles, loading...)
	if err := errors.Join(err, opts.validate()); err != nil {
		return nil, err
	}
	j.settings, _ = a.Settings() // Cases has reported the error
	for i := range all {
		all[i].Defaults = j.settings.Defaults
	}
	return &Hosted{job: j}, j.choose(ctx, all)
}

// App is the project that the cases are from.
func (h *Hosted) App() *App { return h.job.app }

// Cases are those that Run can be asked for.
func (h *Hosted) Cases() []ocena.Case { return h.job.cases }

// Run tries the cases with these ids, once. It returns a summary if trials
// began, and then the error is why they stopped early.
func (h *Hosted) Run(ctx context.Context, ids []string) (_ *summary.Summary, _ *store.Decision, err error) {
	j := h.job
	defer func() { err = errors.Join(err, j.Close()) }()
	j.keep(ids)
	j.runner.Grader = &grade.Grader{Checker: check.New(j.app.Dir, j.app.host.Checks...), ChecksOnly: j.opts.ChecksOnly, Secrets: j.app.Secrets()}
	if err := errors.Join(h.findAgent(), j.findSimulator(), j.findJudges(), j.limitTrials()); err != nil {
		return nil, nil, err
	}
	j.models = models.NewPool(models.Options{Prices: j.settings.Prices, Budget: j.budget(), Concurrency: j.opts.Concurrency})
	j.runner.Price, j.runner.Recorder = j.models.Prices.Cost, &h.saved
	if err := j.hireJudges(ctx); err != nil {
		return nil, nil, err
	}
	if err := j.startAgent(ctx); err != nil {
		return nil, nil, err
	}
	stopped := j.runner.Run(ctx, j.cases, nil)

	var results []ocena.Result
	var ladder summary.Ladder
	h.saved.Range(func(key, _ any) bool {
		var t *ocena.Trial
		if t, err = h.Trial(key.(store.Key).CaseID, key.(store.Key).N); err == nil {
			if results = append(results, t.Result); t.Role == ocena.Counted {
				ladder.Add(t.Verdicts)
			}
		}
		return err == nil
	})
	s, decision := summary.Of(j.cases, results), new(store.Decision)
	s.Ladder = ladder
	decision.Exit, decision.Reasons = gate.Decide(j.rules().Check(s))
	return s, decision, errors.Join(stopped, err)
}

// findAgent lets an agent that is named lend the host's its other settings.
func (h *Hosted) findAgent() (err error) {
	j, host := h.job, h.job.app.host
	hosted := host.Func != nil || host.URL != ""
	if !hosted || j.opts.Agent != "" {
		j.agent, err = j.settings.Agent(j.opts.Agent)
	}
	if a := j.agent; hosted {
		j.agent = config.Agent{Name: cmp.Or(a.Name, "go"), Headers: a.Headers, Request: a.Request, Response: a.Response,
			Env: a.Env, Setup: a.Setup, State: a.State, InitialState: a.InitialState, Model: a.Model, Timeout: a.Timeout, Concurrency: a.Concurrency, RPM: a.RPM}
		if host.URL != "" {
			j.agent.Adapter, j.agent.Target = "url", config.URL(host.URL)
		}
	}
	j.opts.Source = agent.Endpoint(j.agent)
	return err
}

// Trial reads one of the run's trials. It is store.ErrNotFound if it never began.
func (h *Hosted) Trial(caseID string, n int) (*ocena.Trial, error) {
	return h.saved.Load(context.Background(), caseID, n)
}

// memory records trials as JSON, by store.Key, which makes each a copy.
type memory struct{ sync.Map }

func (m *memory) Save(t *ocena.Trial) error {
	data, err := json.Marshal(t)
	if err == nil {
		m.Store(store.Key{CaseID: t.CaseID, N: t.N}, data)
	}
	return err
}

func (m *memory) Load(_ context.Context, caseID string, n int) (t *ocena.Trial, err error) {
	data, found := m.Map.Load(store.Key{CaseID: caseID, N: n})
	if !found {
		return nil, fmt.Errorf("trial %d of case %s %w", n, caseID, store.ErrNotFound)
	}
	err = json.Unmarshal(data.([]byte), &t)
	return t, err
}
