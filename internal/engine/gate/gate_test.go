package gate

import (
	"fmt"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// spelt makes a run from words, a case each and a letter a trial: pass, fail,
// error, skipped, or - for one that never ran. ! marks must_pass, and ? a known failure.
func spelt(text string) ([]ocena.Case, []ocena.Result) {
	var cases []ocena.Case
	var results []ocena.Result
	outcomes := map[rune]ocena.Outcome{'p': ocena.Pass, 'f': ocena.Fail, 'e': ocena.Error, 's': ocena.Skipped}
	for i, word := range strings.Fields(text) {
		trials := strings.TrimLeft(word, "!?")
		c := ocena.Case{ID: fmt.Sprint(i), Repeat: len(trials), MustPass: word[0] == '!'}
		if word[0] == '?' {
			c.KnownFailure = "known"
		}
		for n, letter := range trials {
			if letter != '-' {
				results = append(results, ocena.Result{CaseID: c.ID, N: n + 1, Outcome: outcomes[letter]})
			}
		}
		cases = append(cases, c)
	}
	return cases, results
}

func decide(opts Options, s *summary.Summary) (int, []Finding) {
	var cases []ocena.Case
	for _, c := range s.Cases {
		cases = append(cases, *c.Case)
	}
	d := New(cases, opts).Decide(Facts{Run: new(store.Run), Summary: s})
	return d.Exit, d.Findings
}

func TestRules(t *testing.T) {
	nineteen := strings.Repeat("ppppp ", 19)
	for _, test := range []struct {
		run  string
		min  *float64
		want int
	}{
		{"p pp", nil, Holds},
		{"p pf", nil, Fails},
		{"p pe", nil, Undecided},
		{"p p-", nil, Undecided},
		{"f e", nil, Fails},
		{"p s", nil, Holds},
		{"s s", nil, Undecided},
		{"s", new(0.0), Undecided},
		{"p ?f", nil, Holds},
		{"p ?fe", nil, Undecided},
		{"p p p f f", new(60.0), Holds},
		{"p p p f f", new(60.1), Fails},
		{"ppf ppf ppf p", new(75.0), Holds},
		{"p p e f f", new(60.0), Undecided},
		{"p p p e e", new(60.0), Holds},
		{"p e f f f", new(60.0), Fails},
		{"pppppppp f", new(60.0), Fails}, // the unit is the case
		{"p s s", new(100.0), Holds},
		{"p ?f", new(100.0), Holds},
		{"f ?p ?p ?p", new(60.0), Fails},
		{"p ?e", new(100.0), Undecided},
		{"?f", new(50.0), Undecided},
		{"?f ?f", nil, Undecided},
		{"?p s", nil, Undecided},
		{nineteen + "fffff", new(90.0), Holds},
		{nineteen + "!ppppf", new(90.0), Fails},
		{nineteen + "!ppppe", new(90.0), Undecided},
	} {
		if got, reasons := decide(Options{MinPassRate: test.min}, summary.Of(spelt(test.run))); got != test.want {
			t.Errorf("%q, minimum %v: exit %d (%v), want %d", test.run, test.min, got, reasons, test.want)
		}
	}
}

func TestNoFindingIsNoPass(t *testing.T) {
	if exit, _ := deciding(nil); exit != Undecided {
		t.Errorf("exit %d", exit)
	}
}

func TestAnAuditThatFailedLeavesTheGateUndecided(t *testing.T) {
	s := summary.Of(spelt("p p"))
	s.Ladder.Add([]ocena.Verdict{{Outcome: ocena.Error, Judgement: &ocena.Judgement{Audit: true, Replaced: true}}})
	if exit, _ := decide(Options{}, s); exit != Undecided {
		t.Errorf("exit %d", exit)
	}
}

func TestDoomed(t *testing.T) {
	for _, test := range []struct {
		run   string
		rules Options
		at    int
	}{
		{"p e ?f f p", Options{}, 3},
		{"f f p f p", Options{MinPassRate: new(60.0)}, 3},
		{"ff ff pp pp pp", Options{MinPassRate: new(60.0)}, -1},
		{"p !f p", Options{MinPassRate: new(10.0)}, 1},
		{"f f !f", Options{Baseline: new(Baseline)}, 2},
	} {
		cases, results := spelt(test.run)
		doomed, at := New(cases, test.rules).Doomed(cases), -1
		for i, r := range results {
			if doomed(r) && at < 0 {
				at = i
			}
		}
		if at != test.at {
			t.Errorf("%q is doomed at trial %d, want %d", test.run, at, test.at)
		}
	}
}
