package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/engine/project"
	"ocena/internal/parts/store"
)

// adoptChoices finds the run to resume, and takes over how it was asked for.
// Options that are given again must agree with it, apart from the limits.
func (j *Job) adoptChoices(ctx context.Context) (*store.Run, error) {
	run, err := j.toResume(ctx)
	if err != nil {
		return nil, err
	}
	kept := run.Options
	if run.Kind == store.KindAdopted || run.Kind == store.KindBisect {
		return nil, fmt.Errorf("run %s (%s) cannot be resumed", run.ID, run.Kind)
	}
	given := j.opts.Options
	for _, option := range []struct {
		flag    string
		differs bool
	}{
		{"--agent", given.Agent != "" && given.Agent != kept.Agent},
		{"--cases", given.CaseFiles != nil && !slices.Equal(given.CaseFiles, kept.CaseFiles)},
		{"--set", given.Sets != nil && !slices.Equal(given.Sets, kept.Sets)},
		{"--case", given.Globs != nil && !slices.Equal(given.Globs, kept.Globs)},
		{"--repeat", given.Repeat != 0 && given.Repeat != kept.Repeat},
		{"--answers", given.Answers != "" && given.Answers != kept.Answers},
		{"--judge", given.Judge != "" && given.Judge != kept.Judge},
		{"--baseline", given.Baseline != "" && given.Baseline != kept.Baseline},
		{"--checks-only", given.ChecksOnly && !kept.ChecksOnly},
	} {
		if option.differs {
			return nil, fmt.Errorf("%s differs from how run %s was started; leave it out to resume that run, or drop --resume", option.flag, run.ID)
		}
	}
	j.opts.Options = kept
	j.opts.Distributed = given.Distributed || kept.Distributed && !j.opts.Here
	j.opts.Batch, j.opts.MinPassRate = given.Batch || kept.Batch, cmp.Or(given.MinPassRate, kept.MinPassRate)
	if j.opts.Budget = cmp.Or(given.Budget, kept.Budget); given.Budget == nil {
		j.budgetIsTotal = true
	}
	return run, nil
}

// toResume is the run that is named, else the latest if it has something left to
// do, else the newest unfinished one of that commit. Failing those it is the
// latest, so that resuming a run which had just ended reports it again.
func (j *Job) toResume(ctx context.Context) (*store.Run, error) {
	if j.opts.ResumeRun != "" {
		run, err := j.app.Resolve(ctx, j.opts.ResumeRun, nil)
		if err == nil && j.app.FileOf(run) != "" {
			return nil, fmt.Errorf("a file cannot be resumed; add it with `ocena import run`, and resume run %s", run.ID)
		}
		return run, err
	}
	s, err := j.app.ExistingStore(ctx)
	if err != nil {
		return nil, fmt.Errorf("there is nothing to resume: %w", err)
	}
	runs, err := s.Runs(ctx, store.Filter{Agent: j.opts.Agent, NoBisects: true, Limit: 50})
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r *store.Run) bool { return r.Kind == store.KindBisect || r.Kind == store.KindAdopted })
	if len(runs) == 0 {
		return nil, fmt.Errorf("there is nothing to resume: %w", project.ErrNoRuns)
	}
	results, err := s.Results(ctx, runs[0])
	if err != nil || slices.ContainsFunc(results, ocena.Result.Ungraded) {
		return runs[0], err
	}
	unfinished := slices.IndexFunc(runs, func(r *store.Run) bool { return !r.Finished() && r.GitSHA == runs[0].GitSHA })
	return runs[max(0, unfinished)], nil
}

// resume puts the stored run in place of the new one that was just described,
// unless they would test different things.
func (j *Job) resume(ctx context.Context, run *store.Run) (err error) {
	if j.store, err = j.app.ExistingStore(ctx); err != nil {
		return err
	}
	kept := run.Options
	if changed := j.changesSince(run, kept); changed != nil {
		return fmt.Errorf("run %s cannot be resumed, since its trials would not be of one thing. What has changed: %s. Undo that, or start a new run",
			run.ID, strings.Join(changed, "; "))
	}
	if err := project.RequireTranscripts(ctx, run, "it cannot be resumed; `ocena show` reports it"); err != nil {
		return err
	}
	run.Options, j.run = j.run.Options, run
	if err := j.lock(ctx); err != nil {
		return err
	}
	j.saved, err = j.store.Results(ctx, run)
	return err
}

// changesSince lists how the run that was just described differs from a stored
// one, which was asked for with the kept choices.
func (j *Job) changesSince(run *store.Run, kept store.Options) (changed []string) {
	note := func(differs bool, what string) {
		if differs {
			changed = append(changed, what)
		}
	}
	note(j.run.GitSHA != run.GitSHA, fmt.Sprintf("the commit (%.7s then, %.7s now)", run.GitSHA, j.run.GitSHA))
	note(j.run.GitSHA == run.GitSHA && j.run.GitChanges != run.GitChanges,
		"the uncommitted changes ("+differingFiles(run, j.run)+"untracked files count, unless git ignores them)")
	note(!j.store.Uses(run, j.cases), "the cases")
	note(kept.Source != j.opts.Source && kept.Answers != "", "the recorded answers")
	note(kept.Source != j.opts.Source && kept.Answers == "", "the agent's address or command")
	note(kept.AgentModel != j.opts.AgentModel, "the agent's model")
	j.run.AgentModel, j.run.Suite = run.AgentModel, run.Suite
	for _, kind := range j.run.ChangedSince(run) {
		note(true, "the fingerprint ("+kind+")")
	}
	return changed
}

// differingFiles names the files for a message, where both runs have listed theirs.
func differingFiles(then, now *store.Run) string {
	if (then.GitDirty && then.Uncommitted == nil) || (now.GitDirty && now.Uncommitted == nil) {
		return ""
	}
	differing := map[string]bool{}
	for _, files := range []map[string]string{then.Uncommitted, now.Uncommitted} {
		for path := range files {
			if then.Uncommitted[path] != now.Uncommitted[path] {
				differing[path] = true
			}
		}
	}
	return "in " + plain.List(sortedKeys(differing)) + "; "
}

// lock keeps a second process from resuming a run that is still under way.
func (j *Job) lock(ctx context.Context) error {
	unlock, err := j.store.Lock(ctx, j.run.ID)
	if err == nil {
		j.closers = append(j.closers, func() error { unlock(); return nil })
	}
	return err
}
