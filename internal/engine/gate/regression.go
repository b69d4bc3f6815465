package gate

import (
	"slices"

	"ocena"
	"ocena/internal/base/stats"
	"ocena/internal/engine/summary"
)

// The gate has two alarms: one for a single case, one for the whole suite.
// TestSimulations measures what these figures come to.
const (
	// caseAlarms is the chance of a false alarm that all cases share. Few cases
	// share it as if they were fewestSharing, so that a blip never trips them.
	caseAlarms    = 0.03
	fewestSharing = 20
	// A case is broken only after this many trials, and a new one after newTrials.
	fewestTrials = 5
	newTrials    = 10
	// mostTrials is spent on a case, or twice that on one that is known to be solid.
	mostTrials = 20
	// A case that is not solid is a suspect only if a streak this short would settle it.
	weakStreak = 8
	// A suspect that has passed is tried further only while it is this surprising.
	stillSuspect = 0.015
	// mostErrors end the tries of a suspect.
	mostErrors = 3

	// suiteAlarm is the one-sided p-value at which the suite has fallen.
	suiteAlarm = 0.015
	// fewestFallen cases make the suite worth another look.
	fewestFallen = 3
)

// lookAgain holds, for each look at the whole suite but the last, the p-value
// below which every case is tried again. That finds cases which turned flaky,
// as half of them pass their first trial.
var lookAgain = []float64{0.10, 0.04}

// standing is how a case or the suite looks, with errors taken one way.
type standing int

const (
	cleared standing = iota
	open
	broken
)

// tries are a case's outcomes: the counted ones, then the confirmations.
type tries struct {
	*summary.Case
	before   stats.Tally
	outcomes []ocena.Outcome
	// limit is the most trials that the case is given, and 0 if the baseline
	// says too little for it to be worth trying again.
	limit int
	// worst takes every error as a failure, and best as a pass.
	worst, best standing
}

func (t *tries) isNew() bool { return t.before.Trials == 0 }

func (t *tries) count(outcome ocena.Outcome) (n int) {
	for _, o := range t.outcomes {
		if o == outcome {
			n++
		}
	}
	return n
}

// tally covers the first n trials.
func (t *tries) tally(n int, errorsAs ocena.Outcome) (tally stats.Tally) {
	for _, outcome := range t.outcomes[:min(n, len(t.outcomes))] {
		if tally.Trials++; outcome == ocena.Pass || (outcome != ocena.Fail && errorsAs == ocena.Pass) {
			tally.Passed++
		}
	}
	return tally
}

// assessment is the gate's view of a run so far.
type assessment struct {
	*Gate
	caseCount int
	cases     []tries
	// bar is the surprise at which one case is broken.
	bar         float64
	worst, best look
}

// look is where the test on the whole suite stands.
type look struct {
	standing
	p float64
	// rounds is how many times its planned trials each case needs, while open.
	rounds int
}

func (g *Gate) assess(s *summary.Summary) *assessment {
	a := &assessment{Gate: g, caseCount: len(s.Cases), cases: make([]tries, 0, len(s.Cases))}
	sharing := 0
	for i := range s.Cases {
		c := &s.Cases[i]
		if c.Tried() == 0 || c.KnownFailure != "" {
			continue
		}
		t := tries{Case: c, before: g.Baseline.Tallies[c.ID]}
		for _, results := range [][]ocena.Result{c.Counted, c.Extra} {
			for i := range results {
				if results[i].Role != ocena.Replaced {
					t.outcomes = append(t.outcomes, results[i].Outcome)
				}
			}
		}
		if a.cases = append(a.cases, t); t.before.Passed > 0 {
			sharing++
		}
	}
	a.bar = caseAlarms / float64(max(sharing, fewestSharing))
	for i := range a.cases {
		if t := &a.cases[i]; t.count(ocena.Pass) < len(t.outcomes) {
			t.limit = a.limit(t)
			t.worst, t.best = a.judge(t, ocena.Fail), a.judge(t, ocena.Pass)
		}
	}
	a.worst = a.look(ocena.Fail)
	if a.best = a.worst; slices.ContainsFunc(a.cases, func(t tries) bool { return t.count(ocena.Pass)+t.count(ocena.Fail) < len(t.outcomes) }) {
		a.best = a.look(ocena.Pass)
	}
	return a
}

func (a *assessment) limit(t *tries) int {
	switch solid := t.before.Rate() >= 0.8; {
	case t.isNew():
		return newTrials
	case solid && t.before.Trials > 1:
		return 2 * mostTrials
	case solid, t.before.Passed > 0 && stats.Surprise(t.before, stats.Tally{Trials: weakStreak}) <= a.bar:
		return mostTrials
	}
	return 0
}

// judge says whether one case is broken.
func (a *assessment) judge(t *tries, errorsAs ocena.Outcome) standing {
	now := t.tally(len(t.outcomes), errorsAs)
	switch {
	case t.isNew() && now.Passed > 0:
		return cleared
	case t.isNew() && (a.Recorded || now.Trials >= t.limit):
		return broken
	case t.isNew():
		return open
	case a.Baseline.SameAnswers && now.Rate() < t.before.Rate():
		return broken
	case a.Baseline.SameAnswers:
		return cleared
	}
	switch surprise := stats.Surprise(t.before, now); {
	case now.Trials >= fewestTrials && surprise <= a.bar:
		return broken
	case t.limit == 0:
	case now.Passed == 0 && now.Trials >= t.limit:
		return broken
	case now.Passed == 0, surprise <= stillSuspect && now.Trials < t.limit:
		return open
	}
	return cleared
}

// look tests the suite on its planned trials and, while that is close, on as
// many again. It takes each case's first trials whatever they were run for, so
// the choice of suspects cannot bias it.
func (a *assessment) look(errorsAs ocena.Outcome) look {
	var p float64
	for rounds := 1; ; rounds++ {
		pairs, fallen := make([]stats.Pair, 0, len(a.cases)), 0
		for i := range a.cases {
			t := &a.cases[i]
			if t.isNew() {
				continue
			}
			if len(t.outcomes) < rounds*len(t.Counted) {
				return look{open, p, rounds}
			}
			now := t.tally(rounds*len(t.Counted), errorsAs)
			// A failure says more of a case that mostly passes.
			rate := t.before.Add(now).Rate()
			if pairs = append(pairs, stats.Pair{Before: t.before, After: now, Weight: 1 + int(4*rate*rate)}); now.Rate() < t.before.Rate() {
				fallen++
			}
		}
		switch p, _ = stats.Paired(pairs); {
		case p <= suiteAlarm:
			return look{standing: broken, p: p}
		case a.Recorded, rounds > len(lookAgain), p > lookAgain[rounds-1], fallen < fewestFallen:
			return look{p: p}
		}
	}
}

// Next names the cases to try again: the suspects, and once those are settled,
// every case if the suite needs another look.
func (g *Gate) Next(s *summary.Summary) (ids []string) {
	a := g.assess(s)
	if exit, _ := deciding(append(g.rules(s), a.findings()...)); exit == Fails || g.Recorded {
		return nil
	}
	// Once errors keep the gate from holding, only failures are worth following up.
	canHold := a.worst.standing != broken
	for i := range a.cases {
		t := &a.cases[i]
		errors := len(t.outcomes) - t.count(ocena.Pass) - t.count(ocena.Fail)
		switch {
		case t.best == open, t.worst == open && canHold && errors < mostErrors:
			ids = append(ids, slices.Repeat([]string{t.ID}, a.wave(t, errors))...)
		case t.worst != cleared:
			canHold = false
		}
	}
	rounds := a.best.rounds
	if canHold {
		rounds = max(rounds, a.worst.rounds)
	}
	if ids != nil {
		return ids
	}
	for i := range a.cases {
		if t := &a.cases[i]; !t.isNew() {
			ids = append(ids, slices.Repeat([]string{t.ID}, max(0, rounds*len(t.Counted)-len(t.outcomes)))...)
		}
	}
	return ids
}

// wave is how many trials a suspect gets at once. It doubles as the failures
// mount, since each wave is a wait, but stops at what would decide the case.
func (a *assessment) wave(t *tries, errors int) int {
	now := t.tally(len(t.outcomes), ocena.Fail)
	n := 1
	for ; errors == 0 && n < now.Failed()-now.Passed-1 && now.Trials+n < t.limit; n++ {
		if !t.isNew() && now.Trials+n >= fewestTrials && stats.Surprise(t.before, now.Add(stats.Tally{Trials: n})) <= a.bar {
			break
		}
	}
	return n
}
