package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ocena/internal/base/config"
	"ocena/internal/base/git"
	"ocena/internal/base/stats"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/store"
	"ocena/internal/tools/bisect"
	"ocena/internal/tools/diff"
)

// BisectOptions are how a search is asked for.
type BisectOptions struct {
	// RunOptions choose the agent, the judges and the cases to look among.
	RunOptions
	// Good and Bad are git revisions, or runs that stand for their commits.
	Good, Bad string
	// Lend are more paths, from the project folder, that no commit has.
	Lend []string
	// Visited is told of each commit's run, or why there was none.
	Visited func(sha string, run *summary.Run, skipped error)
}

// Bisect finds the commit at which cases broke. The agent is that of each
// commit; the cases, settings and judges are today's.
func (a *App) Bisect(ctx context.Context, opts BisectOptions) (*bisect.Result, error) {
	plan, err := a.Prepare(ctx, opts.RunOptions)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	if err := checkedOut(plan.agent); err != nil {
		return nil, err
	}
	checkouts, err := bisect.NewCheckouts(ctx, a.Dir, append(a.ownFiles(plan.agent), opts.Lend...))
	if err != nil {
		return nil, err
	}
	defer checkouts.Close()
	moved, err := a.moveAgent(plan.agent, checkouts)
	if err != nil {
		return nil, err
	}
	history, err := a.between(ctx, opts.Good, opts.Bad)
	if err != nil {
		return nil, err
	}
	likely, others, err := plan.regressed(ctx, opts.Good, opts.Bad)
	if err != nil {
		return nil, err
	}
	opts.sharedBudget = plan.budget()
	began := false
	result, err := bisect.Search(ctx, history, likely, others, func(ctx context.Context, sha string, ids []string, trials int) (map[string]stats.Tally, error) {
		var r *summary.Run
		err := checkouts.With(ctx, sha, func(dir string) (err error) {
			r, err = a.runAt(ctx, opts.RunOptions, moved, sha, dir, ids, trials)
			return err
		})
		if began = began || r != nil; err == nil || errors.Is(err, bisect.ErrSkip) {
			opts.Visited(sha, r, err)
		}
		tallies := map[string]stats.Tally{}
		for i := 0; err == nil && i < len(r.Summary.Cases); i++ {
			tallies[r.Summary.Cases[i].ID] = r.Summary.Cases[i].Measured(false)
		}
		return tallies, err
	})
	switch {
	case errors.Is(err, bisect.ErrNoRegression):
		err = fmt.Errorf("%w. What changed may be uncommitted or outside git, or the agent may run an installed copy of its code; `ocena diff` shows what the runs recorded", err)
	case errors.Is(err, bisect.ErrSkip):
		err = fmt.Errorf("%w\nGOOD and BAD must both run; if the agent needs a file that git does not have, name it with --lend", err)
	}
	if err != nil && began {
		return nil, gate.NotMeasured(err)
	}
	return result, err
}

// checkedOut refuses an agent that would be the same at every commit.
func checkedOut(a config.Agent) error {
	switch {
	case a.Start != nil:
	case a.URL() != "":
		return fmt.Errorf("agent %s is a URL with no `start` command, so a checkout cannot change what answers there; add `start` to it in evals/ocena.yaml", a.Name)
	case a.Chat() != nil && a.Loop() == nil && a.Chat().System == "":
		return fmt.Errorf("agent %s is a chat endpoint with no `system` file, so a checkout cannot change it", a.Name)
	}
	return nil
}

// moveAgent is an agent whose paths into the working tree lead into the checkouts.
func (a *App) moveAgent(cfg config.Agent, checkouts *bisect.Checkouts) (_ config.Agent, err error) {
	cfg = cfg.WithPaths(checkouts.Moved)
	cfg.Env, err = checkouts.Env(cfg.Env, a.Getenv)
	return cfg, err
}

// ownFiles are the files in evals/ that the agent's settings name, such as an
// adapter, which commits from before the suite lack.
func (a *App) ownFiles(cfg config.Agent) (files []string) {
	for word := range strings.FieldsSeq(strings.Join(slices.Concat(cfg.Entry(), cfg.Start, cfg.Setup, cfg.State), " ")) {
		if _, err := os.Stat(a.Abs(word)); err == nil && strings.HasPrefix(strings.TrimPrefix(word, "./"), project.Folder+"/") {
			files = append(files, word)
		}
	}
	return files
}

func (a *App) between(ctx context.Context, good, bad string) (*bisect.History, error) {
	var shas [2]string
	for i, name := range []string{good, bad} {
		var err error
		if shas[i], err = git.Commit(ctx, a.Dir, name); err == nil {
			continue
		}
		run, err := a.Resolve(ctx, name, nil)
		if errors.Is(err, project.ErrNoRuns) || errors.Is(err, store.ErrNotFound) {
			return nil, fmt.Errorf("%q is neither a git revision nor a stored run", name)
		} else if err != nil {
			return nil, err
		}
		if shas[i], err = git.Commit(ctx, a.Dir, run.GitSHA); err != nil {
			return nil, fmt.Errorf("the commit of run %s (%s) is not in this repository", run.ID, git.Short(run.GitSHA))
		}
		if run.GitDirty {
			a.Warn(fmt.Sprintf("run %s had uncommitted changes, which bisect cannot see", run.ID))
		}
	}
	return bisect.ReadHistory(ctx, a.Dir, shas[0], shas[1])
}

// regressed sorts the job's cases into those that stored runs of the two ends
// show to have broken, and the others.
func (j *Job) regressed(ctx context.Context, good, bad string) (likely, others []string, err error) {
	broke := map[string]bool{}
	if runs, err := diff.Resolve(ctx, j.app.Project, []string{good, bad}); err == nil {
		sides, err := diff.Sides(ctx, runs...)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range diff.Compare(sides[0], sides[1]).With(diff.Broke) {
			broke[c.ID] = true
		}
	}
	for i := range j.cases {
		if c := &j.cases[i]; broke[c.ID] {
			likely = append(likely, c.ID)
		} else if !j.runner.Grader.Skips(c) {
			others = append(others, c.ID)
		}
	}
	return likely, others, nil
}

// runAt runs some cases against the agent in a checkout, and stores that.
func (a *App) runAt(ctx context.Context, opts RunOptions, moved config.Agent, sha, dir string, ids []string, trials int) (*summary.Run, error) {
	opts.IDs = ids
	j, err := a.Prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	for i := range j.cases {
		j.cases[i].Repeat = trials
	}
	j.agent, j.checkout, j.live = moved, dir, nil
	j.run.Kind, j.run.Label, j.run.GitSHA, j.run.GitDirty, j.run.GitChanges, j.run.Uncommitted = store.KindBisect, "bisect", sha, false, "", nil
	j.run.Fingerprint = slices.DeleteFunc(j.run.Fingerprint, func(p store.Part) bool { return !p.IsJudge() })
	r, err := j.Run(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case opts.Budget != nil && j.opts.Budget == nil: // a run drops a budget that it has spent
		return r, errors.New("the budget is spent before the search has ended; give a larger --budget, or narrow it with --case")
	case errors.Is(err, agent.ErrStart) || errors.Is(err, os.ErrNotExist):
		return nil, fmt.Errorf("%w: %w", bisect.ErrSkip, err)
	case err != nil || (r.Finished() && r.Summary.Errors < r.Summary.Trials):
		return r, err
	}
	// A judge or a key that has failed would fail at every commit.
	for i := range r.Summary.Cases {
		for _, result := range r.Summary.Cases[i].Counted {
			if len(result.Causes) > 0 && strings.HasPrefix(result.Causes[0], "judge:") {
				return r, fmt.Errorf("case %s could not be judged: %s", result.CaseID, result.Reason)
			}
		}
	}
	if !r.Finished() {
		return r, fmt.Errorf("%w: %s", bisect.ErrSkip, r.Summary.Cases[0].Worst().Reason)
	}
	return r, nil
}
