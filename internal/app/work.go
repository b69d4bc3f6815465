package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/git"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
	"ocena/internal/engine/project"
	"ocena/internal/engine/runner"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/store"
)

// Work makes trials for distributed runs until ctx ends. Concurrency, unless 0,
// is how many at once, whatever a run asks for.
func (a *App) Work(ctx context.Context, concurrency int, progress func(Event)) error {
	if _, err := a.Cases(nil); errors.Is(err, project.ErrNoCases) && a.needServer() == nil {
		a.Warn(fmt.Sprintf("there are no cases in %s, and a worker takes them from its own checkout", a.Path("")))
	}
	workers, err := a.fleet(ctx)
	if err != nil {
		return err
	}
	defer workers.Close()
	if err := a.Close(); err != nil { // each run gets connections of its own
		return err
	}
	return workers.Serve(ctx, func(ctx context.Context, runID string, limits fleet.Limits) (fleet.Executor, error) {
		// The checkout is read afresh, as it may have moved on since the last run.
		s := &shift{Job: &Job{app: New(a.Env), runner: new(runner.Runner), limits: limits}}
		s.app.OpenFleet = a.OpenFleet
		s.opts.Concurrency, s.opts.Progress = concurrency, progress
		if err := s.join(ctx, runID); err != nil {
			return nil, s.hide(errors.Join(err, s.Close()))
		}
		return s, nil
	}, func(e fleet.Event) { progress(Event{Fleet: &e}) })
}

// shift is a worker's copy of a coordinator's job. The database tells it only
// what to select from this checkout, and what that must equal.
type shift struct {
	*Job
	byID map[string]*ocena.Case
}

func (s *shift) join(ctx context.Context, runID string) (err error) {
	if s.store, err = s.app.Store(ctx); err != nil {
		return err
	}
	run, err := s.store.Newest(ctx, store.Filter{IDPrefix: runID})
	if err != nil {
		return err
	}
	s.opts.Options = run.Options
	s.opts.Distributed = true
	if err := s.distributable(); err != nil {
		return err
	}
	if err := s.match(ctx, run); err != nil {
		return err
	}
	s.run, s.opts.Concurrency, s.opts.NoCache = run, cmp.Or(s.opts.Concurrency, s.opts.Workers.Concurrency), s.opts.Workers.NoCache
	batched := s.opts.Batch
	if s.opts.Batch = false; batched {
		s.runner.Grader.Cheap, s.runner.Grader.Strict, s.judges = leftForBatch{}, leftForBatch{}, nil
	}
	if err := s.assemble(ctx); err != nil {
		return err
	}
	if err := s.watchLive(ctx); err != nil {
		return err
	}
	s.byID = make(map[string]*ocena.Case, len(s.cases))
	for i := range s.cases {
		s.byID[s.cases[i].ID] = &s.cases[i]
	}
	return nil
}

// match loads the checkout, and says how it differs from what the run tests.
func (s *shift) match(ctx context.Context, run *store.Run) error {
	kept := s.opts.Options
	state, err := s.app.GitState(ctx)
	if err != nil {
		return err
	}
	if state.SHA != run.GitSHA { // which would explain any other difference
		return fmt.Errorf("its checkout is at commit %.7s, and the run is of %.7s", cmp.Or(state.SHA, "none"), cmp.Or(run.GitSHA, "none"))
	}
	if err := s.load(ctx); err != nil {
		return err
	}
	if err := s.describe(ctx, state); err != nil {
		return err
	}
	changed := s.changesSince(run, kept)
	theirs, err := s.store.Blob(ctx, run.Settings)
	if err != nil {
		return err
	}
	if keys := differingKeys([]byte(s.app.Secrets().Hide(s.settings.Snapshot())), theirs); keys != nil {
		changed = append(changed, "the settings ("+strings.Join(keys, ", ")+")")
	}
	if changed != nil {
		return fmt.Errorf("it differs from the run in %s", strings.Join(changed, "; "))
	}
	return nil
}

// differingKeys names the sections in which two snapshots of settings differ.
func differingKeys(ours, theirs []byte) []string {
	var a, b map[string]json.RawMessage
	if json.Unmarshal(ours, &a) != nil || json.Unmarshal(theirs, &b) != nil {
		return []string{"unreadable"}
	}
	keys := slices.DeleteFunc(slices.Concat(sortedKeys(a), sortedKeys(b)), func(key string) bool { return string(a[key]) == string(b[key]) })
	slices.Sort(keys)
	if len(keys) == 0 {
		return nil
	}
	return slices.Compact(keys)
}

// Concurrency is fixed, since a worker sees too little of the load to adapt it.
func (s *shift) Concurrency() int {
	return cmp.Or(s.opts.Concurrency, s.agent.Concurrency, min(cmp.Or(agent.Concurrency(s.agent), throttle.Safe), throttle.Safe))
}

func (s *shift) Execute(ctx context.Context, task runner.Task) error {
	c := s.byID[task.CaseID]
	if c == nil {
		return fmt.Errorf("case %q is not among the run's", task.CaseID)
	}
	for resumed := task.Resumed; ; resumed = false {
		delivery, err := s.store.Deliver(ctx, s.run, store.Key{CaseID: c.ID, N: task.N})
		if err != nil {
			return err
		}
		if seen := delivery.Seen; seen != nil && seen.Outcome != ocena.Pending && !resumed {
			return nil
		}
		switch err := s.runner.Try(ctx, pinned{delivery, ctx, s}, c, task.N, task.Role, delivery.Seen); {
		case errors.Is(err, store.ErrOvertaken): // see what the other delivery left to do
		case errors.Is(err, llm.ErrDeferred):
			return nil
		default:
			return s.hide(err)
		}
	}
}

// pinned saves nothing once the checkout has moved, as by a pull for the next
// run: the answer may be another commit's, and would be stored as this one's.
type pinned struct {
	runner.Recorder
	ctx   context.Context
	shift *shift
}

func (p pinned) Save(t *ocena.Trial) error {
	if want := p.shift.run.GitSHA; want != "" {
		head, err := git.Commit(p.ctx, p.shift.app.Dir, "HEAD")
		if err != nil {
			return fmt.Errorf("its checkout cannot be read: %w", err)
		}
		if head != want {
			return fmt.Errorf("its checkout moved to commit %.7s during the run of %.7s", head, want)
		}
	}
	return p.Recorder.Save(t)
}

// hide keeps secrets out of an error that the coordinator will be shown.
func (s *shift) hide(err error) error {
	if err == nil || errors.Is(err, budget.ErrSpent) {
		return err
	}
	message := s.app.Secrets().Hide(err.Error())
	if fault, ok := errors.AsType[*ocena.Fault](err); ok {
		return &ocena.Fault{Cause: fault.Cause, Message: message, Fatal: fault.Fatal}
	}
	return errors.New(message)
}

func (s *shift) Close() error { return s.hide(errors.Join(s.Job.Close(), s.app.Close())) }

// leftForBatch leaves a trial pending, for the coordinator to judge.
type leftForBatch struct{}

func (leftForBatch) Grade(context.Context, judge.Question) (ocena.Verdict, error) {
	return ocena.Verdict{}, llm.ErrDeferred
}
