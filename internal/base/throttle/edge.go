package throttle

import "slices"

const (
	// An edge comes from at most maxStrays faults, in a run of at most shortRun
	// rounds. With more of either, a true limit would have shown as a burst.
	maxStrays, shortRun = 4, 3
	edgeRuns            = 10
)

// Edge is a level that an endpoint may not bear more than. A short run that goes
// just past its capacity meets a fault or two, exactly as if it had crashed by
// itself. Those must stand, but the next Runs can stay clear of them.
type Edge struct {
	Level int `json:"level"`
	Runs  int `json:"runs"`
}

// Edge is that for the next run, and found says that this run's errors made it.
func (l *Limiter) Edge() (next Edge, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	unexplained := slices.ContainsFunc(l.faults, func(m mishap) bool { return !l.level.caused(m) })
	switch was := l.opts.Edge; {
	case was.Runs == 0:
	case l.faults == nil:
		return Edge{was.Level, was.Runs - 1}, false
	case !unexplained: // it was still too high
		return Edge{max(Safe, was.Level-Safe), edgeRuns}, false
	default: // the faults are the endpoint's own
		return Edge{}, false
	}
	lowest, highest := l.level.most, 0
	for _, m := range l.faults {
		lowest, highest = min(lowest, m.peak), max(highest, m.peak)
	}
	if !unexplained || len(l.faults) > maxStrays || lowest <= Safe || l.level.pinned || l.health.answers > shortRun*highest {
		return Edge{}, false
	}
	// A peak counts replies that were already on their way back, so round down.
	return Edge{max(Safe, min(lowest-1, highest-len(l.faults))/Safe*Safe), edgeRuns}, true
}
