package app

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/runner"
	"ocena/internal/parts/store"
	"ocena/internal/tools/mutate"
)

// MutateOptions say which transcripts to damage.
type MutateOptions struct {
	Run                    string
	CaseFiles, Sets, Globs []string
	// Budget is in US dollars. Without one no judge is asked.
	Budget   *float64
	Judge    string
	Progress func(done, total int)
}

// Mutate damages a run's passing transcripts, and grades them by today's cases.
// It calls no agent and stores no run.
func (a *App) Mutate(ctx context.Context, opts MutateOptions) (_ *mutate.Report, err error) {
	if opts.Judge != "" && opts.Budget == nil {
		return nil, errors.New("--judge needs --budget, without which no judge is asked")
	}
	// A regrade that is never begun has just the parts that are needed.
	j := &Job{app: a, runner: new(runner.Runner), opts: RunOptions{Options: store.Options{Regrade: opts.Run, CaseFiles: opts.CaseFiles,
		Sets: opts.Sets, Globs: opts.Globs, Budget: opts.Budget, Judge: opts.Judge, ChecksOnly: opts.Budget == nil}}}
	defer func() { err = errors.Join(err, j.Close()) }()
	if err := j.load(ctx); err != nil {
		return nil, err
	}
	j.run.StartedAt, j.runner.Grader.ChecksOnly = a.Now(), false
	if err := j.assemble(ctx); err != nil {
		return nil, err
	}
	run, err := j.store.Newest(ctx, store.Filter{IDPrefix: j.opts.Regrade})
	if err != nil {
		return nil, err
	}
	m := mutate.Mutator{Grader: j.runner.Grader, Passed: func(c *ocena.Case) iter.Seq2[*ocena.Transcript, error] { return j.passed(ctx, run, c) }}
	if opts.Progress != nil {
		m.Progress = func(done int) { opts.Progress(done, len(j.cases)) }
	}
	r, err := m.Run(ctx, j.cases)
	if err != nil {
		return nil, gate.NotMeasured(err)
	}
	if r.RunID = run.ID; r.Mutants > 0 {
		return r, nil
	}
	var reasons []string
	for _, reason := range sortedKeys(r.Skipped) {
		reasons = append(reasons, fmt.Sprintf("\n%s: %s", plain.Count(len(r.Skipped[reason]), "case"), reason))
	}
	return nil, fmt.Errorf("run %s has no passing transcript to damage; name another run, or type `ocena run` to make one%s", run.ID, strings.Join(reasons, ""))
}

// passed yields the transcripts of a case's passes in a run.
func (j *Job) passed(ctx context.Context, run *store.Run, c *ocena.Case) iter.Seq2[*ocena.Transcript, error] {
	return func(yield func(*ocena.Transcript, error) bool) {
		results, err := j.store.CaseResults(ctx, run, c.ID)
		lack := error(mutate.Skip("no trial passed"))
		for i := 0; i < len(results) && err == nil; i++ {
			if results[i].Outcome != ocena.Pass || results[i].Role != ocena.Counted {
				continue
			}
			var trial *ocena.Trial
			if trial, err = j.runner.Recorded(c, results[i].N); err == nil && trial.Fault != nil {
				err = trial.Fault
			} else if err == nil {
				if lack = nil; !yield(trial.Transcript, nil) {
					return
				}
			}
		}
		if fault, ok := errors.AsType[*ocena.Fault](err); ok && fault.Cause == "transcript:stale" {
			err = mutate.Skip("the input has changed since the run")
		} else if ok {
			err = mutate.Skip("the transcripts have been pruned")
		}
		if err != nil {
			lack = err
		}
		if lack != nil {
			yield(nil, lack)
		}
	}
}
