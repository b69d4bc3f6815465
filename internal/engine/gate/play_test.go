package gate

import (
	"strconv"
	"strings"

	"ocena"
	"ocena/internal/engine/baseline"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// agent says how case c does in its nth trial, with a letter for each of its
// must_include checks: pass, fail or error. The values of its scores follow, each after a space.
type agent func(c, n int) string

// suiteOf has so many cases, each with so many checks and one of so many tags.
func suiteOf(cases, checks, tags int) []ocena.Case {
	suite := make([]ocena.Case, cases)
	for i := range suite {
		suite[i] = ocena.Case{ID: strconv.Itoa(i), Input: "input " + strconv.Itoa(i), Repeat: 1}
		for check := range checks {
			suite[i].MustInclude = append(suite[i].MustInclude, "word"+strconv.Itoa(check))
		}
		if tags > 0 {
			suite[i].Tags = []string{"tag" + strconv.Itoa(i%tags)}
		}
	}
	return suite
}

// trials are a run's, as the gate is shown them.
type trials struct {
	cases    []ocena.Case
	results  []ocena.Result
	verdicts store.Verdicts
	tried    []int
}

func (ts *trials) try(c int, role ocena.Role, answer agent) {
	ts.tried[c]++
	words := strings.Split(answer(c, ts.tried[c]), " ")
	letters := words[0]
	r := ocena.Result{CaseID: ts.cases[c].ID, N: ts.tried[c], Role: role, Outcome: ocena.Pass}
	for i, name := range ts.cases[c].ScoreNames() {
		value, _ := strconv.ParseFloat(words[1+i], 64)
		r.Scores = append(r.Scores, ocena.Score{Name: name, Value: value})
	}
	if strings.Contains(letters, "e") {
		r.Outcome = ocena.Error
	}
	if strings.Contains(letters, "f") {
		r.Outcome = ocena.Fail
		key := store.Key{CaseID: r.CaseID, N: r.N}
		for i, letter := range letters {
			name := "must_include:" + ts.cases[c].MustInclude[i]
			outcome := map[rune]ocena.Outcome{'p': ocena.Pass, 'f': ocena.Fail, 'e': ocena.Error}[letter]
			ts.verdicts[key] = append(ts.verdicts[key], ocena.Verdict{Criterion: name, Cause: name, Outcome: outcome})
		}
	}
	ts.results = append(ts.results, r)
}

func (ts *trials) facts() Facts {
	return Facts{Run: new(store.Run), Summary: summary.Of(ts.cases, ts.results), Verdicts: ts.verdicts}
}

func planned(cases []ocena.Case, answer agent) *trials {
	ts := &trials{cases: cases, verdicts: store.Verdicts{}, tried: make([]int, len(cases))}
	for c := range cases {
		for range cases[c].Repeat {
			ts.try(c, ocena.Counted, answer)
		}
	}
	return ts
}

// measure is so many trials of each case, as accept takes them.
func measure(cases []ocena.Case, repeat int, answer agent) Acceptable {
	cases = append([]ocena.Case(nil), cases...)
	for i := range cases {
		cases[i].Repeat = repeat
	}
	facts := planned(cases, answer).facts()
	in := Acceptable{Suite: Suite{Cases: cases}, Whole: true}
	for i := range facts.Summary.Cases {
		c := &facts.Summary.Cases[i]
		in.Observed = append(in.Observed, baseline.Observe(baseline.Identify(c.Case, nil), c, facts.Verdicts, facts.Run))
	}
	return in
}

func accepted(cases []ocena.Case, repeat int, answer agent) *baseline.Evidence {
	return &baseline.Evidence{Lines: Accept(new(baseline.Evidence), measure(cases, repeat, answer), nil).Lines}
}

func against(evidence *baseline.Evidence, cases []ocena.Case, recorded bool) *Gate {
	return New(cases, Options{Baseline: NewBaseline(evidence, Suite{Cases: cases}, nil), Recorded: recorded})
}

// play drives the gate as the runner does, and returns its decision and the number of trials.
func play(g *Gate, cases []ocena.Case, answer agent) (*Decision, int) {
	ts := planned(cases, answer)
	index := map[string]int{}
	for i := range cases {
		index[cases[i].ID] = i
	}
	for wave := g.Next(ts.facts()); len(wave) > 0; wave = g.Next(ts.facts()) {
		for _, id := range wave {
			ts.try(index[id], ocena.Confirmation, answer)
		}
	}
	return g.Decide(ts.facts()), len(ts.results)
}
