package runner

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"ocena"
)

type trialKey struct {
	caseID string
	n      int
}

// remaining lists what the run has left to do. Trials are made up as they are asked
// for, since there may be a million.
func (x *execution) remaining(saved []ocena.Result) iter.Seq[task] {
	var resumed []task
	known := make(map[trialKey]bool, len(saved))
	left := 0
	for i := range x.cases {
		left += repeats(&x.cases[i])
	}
	for i := range saved {
		result := &saved[i]
		c := x.caseByID()[result.CaseID]
		if result.Role != ocena.Counted {
			x.lastNumber[result.CaseID] = max(x.lastNumber[result.CaseID], result.N)
		}
		if c == nil || result.Role == ocena.Replaced {
			continue
		}
		known[trialKey{c.ID, result.N}] = true
		if result.N <= repeats(c) {
			left--
		}
		if unfinished(result) && (!x.Answered || result.Outcome == ocena.Pending || result.Ungraded()) {
			resumed = append(resumed, task{c: c, n: result.N, role: result.Role, saved: true})
			continue
		}
		x.failFast(result)
		x.observe(c, result)
	}
	x.announce(Planned, left+len(resumed))

	return func(yield func(task) bool) {
		for _, k := range resumed {
			if !yield(k) {
				return
			}
		}
		for _, c := range slowestFirst(x.cases, x.Slowest) {
			for n := 1; n <= repeats(c); n++ {
				if !known[trialKey{c.ID, n}] && !yield(task{c: c, n: n}) {
					return
				}
			}
		}
	}
}

func repeats(c *ocena.Case) int { return max(c.Repeat, 1) }

// unfinished reports whether a resumed run must look at the trial itself to
// know if there is more to do.
func unfinished(result *ocena.Result) bool {
	return result.Outcome == ocena.Pending || result.Outcome == ocena.Error
}

// slowestFirst keeps a slow case from being the run's long tail. A new case may
// be the slowest of all, and differences too small to matter change no order.
func slowestFirst(cases []ocena.Case, took map[string]time.Duration) []*ocena.Case {
	const grain, unknown = 100 * time.Millisecond, time.Duration(1<<63 - 1)
	type timed struct {
		c    *ocena.Case
		took time.Duration
	}
	all := make([]timed, len(cases))
	for i := range cases {
		all[i] = timed{&cases[i], unknown}
		if d, ok := took[cases[i].ID]; ok {
			all[i].took = d / grain
		}
	}
	slices.SortStableFunc(all, func(a, b timed) int { return cmp.Compare(b.took, a.took) })
	order := make([]*ocena.Case, len(all))
	for i := range all {
		order[i] = all[i].c
	}
	return order
}

// confirmations is the next wave, or nil if there is none.
func (x *execution) confirmations() iter.Seq[task] {
	if x.Confirmations == nil || x.starting.Err() != nil {
		return nil
	}
	ids, err := x.Confirmations(x.ctx)
	if err != nil {
		x.abort(err)
	}
	if err != nil || ids == nil {
		return nil
	}
	wave := make([]task, len(ids))
	for i, id := range ids {
		c := x.caseByID()[id]
		x.lastNumber[id] = max(x.lastNumber[id], repeats(c)) + 1
		wave[i] = task{c: c, n: x.lastNumber[id], role: ocena.Confirmation}
	}
	x.announce(Planned, len(wave))
	return slices.Values(wave)
}
