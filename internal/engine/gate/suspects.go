package gate

import (
	"slices"

	"ocena"
	"ocena/internal/base/stats"
	"ocena/internal/parts/store"
)

// Suspect is a case that the baseline gave reason to look at.
type Suspect struct {
	ID string `json:"id"`
	// State is "broken", "cleared", or "open" where it was not settled.
	State string `json:"state"`
	// Before has no trials for a new case. Now includes the confirmations, and
	// takes errors as failures.
	Before stats.Tally `json:"before"`
	Now    stats.Tally `json:"now"`
}

// The states of a Suspect.
const (
	Broken  = "broken"
	Cleared = "cleared"
	Open    = "open"
)

// Comparison says what a run was held against, and what came of the suspects.
type Comparison struct {
	Runs       []string `json:"runs"`
	Commit     string   `json:"commit,omitempty"`
	PassedOver string   `json:"passed_over,omitempty"`
	// Known counts those of the Cases on which the baseline has evidence.
	Known int `json:"known"`
	Cases int `json:"cases"`
	// Changed are the kinds of thing under test that differ, and Gone the cases that are no longer run.
	Changed  []string  `json:"changed,omitempty"`
	Gone     []string  `json:"gone,omitempty"`
	Suspects []Suspect `json:"suspects"`
	// Unmended are failing cases that the baseline's own gate had confirmed broken.
	Unmended []string `json:"unmended,omitempty"`
	// Alarm means that the run did worse than the baseline, and Thin that this has
	// a single trial of most cases, which cannot tell one that broke from one that rarely passed.
	Alarm    bool `json:"alarm"`
	Thin     bool `json:"thin,omitempty"`
	Recorded bool `json:"recorded,omitempty"`
}

// Among lists the suspects that are in a state.
func Among(suspects []Suspect, state string) []Suspect {
	return slices.DeleteFunc(slices.Clone(suspects), func(s Suspect) bool { return s.State != state })
}

func (a *assessment) comparison(run *store.Run) *Comparison {
	b := a.Baseline
	c := &Comparison{PassedOver: b.PassedOver, Known: len(b.Tallies), Cases: a.caseCount, Gone: b.gone,
		Suspects: a.suspects(), Alarm: a.best.standing == broken, Recorded: a.Recorded}
	if len(b.Runs) > 0 && run.Label == b.Runs[0].Label {
		c.Changed = run.ChangedSince(b.Runs[0])
	}
	for _, run := range b.Runs {
		c.Runs, c.Commit = append(c.Runs, run.ID), run.GitSHA
	}
	for i := range a.cases {
		t := &a.cases[i]
		c.Alarm = c.Alarm || t.best == broken && !t.isNew()
		if t.Failed > 0 && b.inherited[t.ID] {
			c.Unmended = append(c.Unmended, t.ID)
		}
	}
	single := 0
	for _, tally := range b.Tallies {
		if tally.Trials == 1 {
			single++
		}
	}
	c.Thin = !b.SameAnswers && 2*single > len(b.Tallies)
	return c
}

func (a *assessment) suspects() []Suspect {
	suspects := []Suspect{}
	for i := range a.cases {
		t := &a.cases[i]
		suspect := Suspect{t.ID, Open, t.before, t.tally(len(t.outcomes), ocena.Fail)}
		switch {
		case t.best == broken:
			suspect.State = Broken
		case t.worst != cleared:
		case t.limit > 0 && t.Passed == 0:
			suspect.State = Cleared
		default:
			continue
		}
		suspects = append(suspects, suspect)
	}
	return suspects
}

func (a *assessment) findings() []Finding {
	suspects := a.suspects()
	findings := append(onSuspects(CasesBroken, Fails, Among(suspects, Broken)), onSuspects(CasesOpen, Undecided, Among(suspects, Open))...)
	var fallen []string
	var failing []Suspect
	var passed, failed, measured bool
	for i := range a.cases {
		t := &a.cases[i]
		if !t.isNew() && t.tally(len(t.outcomes), ocena.Pass).Rate() < t.before.Rate() {
			fallen = append(fallen, t.ID)
		}
		if t.Failed > 0 && t.count(ocena.Pass) == 0 {
			failing = append(failing, Suspect{ID: t.ID, Before: t.before, Now: t.tally(len(t.outcomes), ocena.Fail)})
		}
		passed = passed || t.before.Passed > 0
		failed = failed || t.Passed < t.Tried()
		measured = measured || t.Passed+t.Failed > 0
	}
	if a.best.standing == broken {
		findings = append(findings, Finding{Kind: SuiteFell, Exit: Fails, P: a.best.p, Count: len(fallen), Cases: fallen[:min(len(fallen), mostListed)]})
	}
	if a.worst.standing != cleared || a.best.standing == open {
		findings = append(findings, Finding{Kind: SuiteOpen, Exit: Undecided})
	}
	if !measured {
		findings = append(findings, Finding{Kind: NoneCounts, Exit: Undecided})
	}
	if failed && !passed {
		findings = append(findings, Finding{Kind: BaselineNeverPassed, Exit: Undecided})
	}
	if findings != nil {
		return findings
	}
	return append([]Finding{{Kind: NoRegression, Exit: Holds}}, onSuspects(StillFailing, Holds, failing)...)
}
