package runner

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"ocena"
)

type trialKey struct {
	caseID string
	n      int
}

// plan lists what the run has left to do. Trials are made up as they are asked
// for, since there may be a million.
func (x *run) plan(cases []ocena.Case, saved []ocena.Result) iter.Seq[job] {
	var resumed []job
	known := make(map[trialKey]bool, len(saved))
	left := 0
	for i := range cases {
		left += repeats(&cases[i])
	}
	for i := range saved {
		result := &saved[i]
		c := x.ledger.find(result.CaseID)
		if c == nil || result.Role == ocena.Replaced {
			continue
		}
		known[trialKey{c.ID, result.N}] = true
		if result.N <= repeats(c) {
			left--
		}
		if unfinished(result) {
			resumed = append(resumed, job{c: c, n: result.N, role: result.Role, saved: true})
			continue
		}
		x.failFast(result)
		x.observe(c, result)
	}
	x.announce(Planned, left+len(resumed))

	return func(yield func(job) bool) {
		for _, j := range resumed {
			if !yield(j) {
				return
			}
		}
		for _, c := range slowestFirst(cases, x.Slowest) {
			for n := 1; n <= repeats(c); n++ {
				if !known[trialKey{c.ID, n}] && !yield(job{c: c, n: n}) {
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

// confirmations is the Planner's next wave, or nil if there is none.
func (x *run) confirmations() iter.Seq[job] {
	var wave []job
	for _, id := range x.Planner.Next(x.ledger.all()) {
		c := x.ledger.find(id)
		if c == nil {
			x.abort(fmt.Errorf("cannot try case %s again: it is not in this run", id))
			return nil
		}
		wave = append(wave, job{c: c, n: x.ledger.number(c), role: ocena.Confirmation})
	}
	if wave == nil {
		return nil
	}
	x.announce(Planned, len(wave))
	return slices.Values(wave)
}

// ledger is what a run remembers of its trials. Most runs need none of it, so
// it holds only what is asked for.
type ledger struct {
	cases   []ocena.Case
	index   map[string]int
	highest map[string]int            // the last number given to a trial that is not counted
	results map[trialKey]ocena.Result // nil unless a Planner reads them
}

func newLedger(cases []ocena.Case, saved []ocena.Result, keep bool) *ledger {
	l := &ledger{cases: cases, highest: map[string]int{}}
	if keep {
		l.results = map[trialKey]ocena.Result{}
	}
	for i := range saved {
		l.note(&saved[i])
		if id := saved[i].CaseID; saved[i].Role != ocena.Counted {
			l.highest[id] = max(l.highest[id], saved[i].N)
		}
	}
	return l
}

func (l *ledger) find(id string) *ocena.Case {
	if l.index == nil {
		l.index = make(map[string]int, len(l.cases))
		for i := range l.cases {
			l.index[l.cases[i].ID] = i
		}
	}
	if i, ok := l.index[id]; ok {
		return &l.cases[i]
	}
	return nil
}

// number is the next free one after the case's planned trials.
func (l *ledger) number(c *ocena.Case) int {
	l.highest[c.ID] = max(l.highest[c.ID], repeats(c)) + 1
	return l.highest[c.ID]
}

func (l *ledger) note(result *ocena.Result) {
	if l.results != nil {
		l.results[trialKey{result.CaseID, result.N}] = *result
	}
}

func (l *ledger) all() []ocena.Result {
	all := make([]ocena.Result, 0, len(l.results))
	for i := range l.cases {
		c := &l.cases[i]
		for n := range max(l.highest[c.ID], repeats(c)) {
			if result, ok := l.results[trialKey{c.ID, n + 1}]; ok {
				all = append(all, result)
			}
		}
	}
	return all
}
