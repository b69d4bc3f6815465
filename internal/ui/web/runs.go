package web

import (
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// runsPage lists every run, whatever its series, newest first.
func runsPage(r *request) (*view, error) {
	before, err := r.olderThan()
	if err != nil {
		return nil, err
	}
	runs, more, err := r.recentRuns(store.Filter{Before: before, Scans: true})
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 && before == nil {
		return nil, project.ErrNoRuns
	}
	v := struct {
		Runs []*summary.Run
		Ages ages
	}{runs, r.ages(runs, more)}
	return &view{template: "runs", title: "Runs", data: v}, nil
}

// olderThan is the run before which a list of runs begins, or nil.
func (r *request) olderThan() (*store.Run, error) {
	if r.query.Get("before") == "" {
		return nil, nil
	}
	return r.run("before")
}

// ages are the links from a list of runs to older ones, and back to the newest.
type ages struct{ Older, Newest string }

func (r *request) ages(runs []*summary.Run, more bool) (a ages) {
	if more {
		a.Older = r.with("before", runs[len(runs)-1].ID)
	}
	if r.query.Get("before") != "" {
		a.Newest = r.with("before", "")
	}
	return a
}
