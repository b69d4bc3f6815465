package web

import (
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// A page lists as many runs as fit into recentTrials, within these bounds.
const (
	fewestRecent = 5
	mostRecent   = 30
	recentTrials = 5000
)

// recentRuns lists fewer runs the larger they are, so that it is quick. It also
// says whether there are older ones.
func (r *request) recentRuns(filter store.Filter) (runs []*summary.Run, more bool, err error) {
	db, err := r.project.ExistingStore(r.ctx)
	if err != nil {
		return nil, false, err
	}
	filter.Limit = mostRecent + 1
	listed, err := db.Runs(r.ctx, filter)
	if err != nil {
		return nil, false, err
	}
	trials := 0
	for _, run := range listed {
		if len(runs) == mostRecent || (len(runs) >= fewestRecent && trials >= recentTrials) {
			return runs, true, nil
		}
		brief, err := summary.Brief(r.ctx, run)
		if err != nil {
			return nil, false, err
		}
		runs = append(runs, brief)
		trials += brief.Summary.Trials
	}
	return runs, false, nil
}
