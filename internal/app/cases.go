package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"ocena"
	"ocena/internal/parts/casefile"
	"ocena/internal/parts/store"
)

// ErrNoCases means that the project has no case file.
var ErrNoCases = errors.New("there are no cases")

// ErrNothingFailed is what --failed meets after a run in which all went well.
var ErrNothingFailed = errors.New("every case passed in the last run, so --failed selects none")

// Cases loads the project's cases, or those of the given files, with the
// settings' defaults. The error holds the problems of the settings as well.
func (a *App) Cases(files []string) ([]ocena.Case, error) {
	cases, _, err := a.placedCases(files)
	return cases, err
}

// placedCases is Cases, and also says where each is written.
func (a *App) placedCases(files []string) ([]ocena.Case, map[string]casefile.Place, error) {
	settings, settingsErr := a.Settings()
	// Unreadable settings may well have defaults, so no case is blamed for lacking checks.
	defaults := &ocena.Checks{StateUnchanged: true}
	if settingsErr == nil {
		defaults = settings.Defaults
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = a.abs(file)
	}
	var err error
	if len(paths) == 0 {
		if paths, err = casefile.Find(a.Dir); err != nil {
			return nil, nil, errors.Join(settingsErr, err)
		}
		if len(paths) == 0 {
			return nil, nil, errors.Join(settingsErr, fmt.Errorf("%w in %s; type `ocena init` to start a project, or name a file with --cases", ErrNoCases, a.Path("")))
		}
	}
	cases, places, err := casefile.Load(paths, a.host.checked(defaults))
	return cases, places, errors.Join(settingsErr, err)
}

// abs resolves a path that is relative to the project folder.
func (a *App) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(a.Dir, path)
}

// Rel turns a path as typed into one from the project folder where it can, so
// that a stored run means the same file from any folder and in any clone.
func (a *App) Rel(path string) string {
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.env.Dir, path)
	}
	if rel, err := filepath.Rel(a.Dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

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
