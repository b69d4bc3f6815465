package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ocena"
	"ocena/internal/parts/casefile"
	"ocena/internal/parts/store"
)

// ErrNothingFailed is what --failed meets after a run in which all went well.
var ErrNothingFailed = errors.New("every case passed in the last run, so --failed selects none")

// choose selects the job's cases, and settles how often each is tried.
func (j *Job) choose(ctx context.Context, all []ocena.Case) (err error) {
	if j.cases, err = casefile.Select(all, j.opts.Sets, j.opts.Globs); err != nil {
		return err
	}
	if j.opts.Failed {
		if j.opts.IDs, err = j.lastFailures(ctx); err != nil {
			return err
		}
	}
	if j.opts.IDs != nil {
		j.keep(j.opts.IDs)
		if len(j.cases) == 0 {
			return errors.New("none of the cases that failed in the last run is among those selected")
		}
	}
	for i := range j.cases {
		j.cases[i].Repeat = max(1, j.cases[i].Repeat, j.opts.Repeat)
	}
	return nil
}

// keep narrows the job to the cases with these ids.
func (j *Job) keep(ids []string) {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	j.cases = slices.DeleteFunc(slices.Clone(j.cases), func(c ocena.Case) bool { return !wanted[c.ID] })
}

// lastFailures are the cases that failed, or went unmeasured, in the agent's last run.
func (j *Job) lastFailures(ctx context.Context) ([]string, error) {
	filter := store.Filter{Agent: j.agent.Name, Kind: store.KindRun, Limit: 1}
	if j.opts.Answers != "" {
		filter.Agent = store.Recorded
	}
	last, err := j.app.History(ctx, filter)
	if err != nil {
		return nil, err
	}
	if len(last) == 0 {
		return nil, fmt.Errorf("--failed needs an earlier run of agent %s, and there is none", filter.Agent)
	}
	var ids []string
	for _, c := range last[0].Summary.Cases {
		if c.Failed+c.Errors > 0 {
			ids = append(ids, c.ID)
		}
	}
	if ids == nil {
		return nil, ErrNothingFailed
	}
	return ids, nil
}
