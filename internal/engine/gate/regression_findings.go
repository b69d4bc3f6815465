package gate

import (
	"fmt"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/base/stats"
	"ocena/internal/engine/summary"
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

func (s Suspect) String() string {
	if s.Before.Trials == 0 {
		return fmt.Sprintf("%s (new or edited, %d/%d)", s.ID, s.Now.Passed, s.Now.Trials)
	}
	return fmt.Sprintf("%s (%d/%d, now %d/%d)", s.ID, s.Before.Passed, s.Before.Trials, s.Now.Passed, s.Now.Trials)
}

// The states of a Suspect.
const (
	Broken  = "broken"
	Cleared = "cleared"
	Open    = "open"
)

// Suspects lists the cases that failed where the baseline had them pass, or are new.
func (r *Regression) Suspects(s *summary.Summary) []Suspect { return r.assess(s).suspects() }

func (a *assessment) suspects() (suspects []Suspect) {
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

// Among words the suspects that are in a state, and is empty if there are none.
func Among(suspects []Suspect, state string) string {
	var texts []string
	for _, suspect := range suspects {
		if suspect.State == state {
			texts = append(texts, suspect.String())
		}
	}
	return plain.List(texts)
}

// Check applies the rules and the baseline.
func (r *Regression) Check(s *summary.Summary) []Finding {
	findings := append(r.Rules.Check(s), r.assess(s).findings()...)
	var unexcused []string
	for i := range s.Cases {
		if c := &s.Cases[i]; c.KnownFailure != "" && c.Errors > 0 {
			unexcused = append(unexcused, c.ID)
		}
	}
	if unexcused != nil {
		findings = append(findings, Finding{Undecided, "known_failure excuses no error: " + plain.List(unexcused)})
	}
	return findings
}

func (a *assessment) findings() (findings []Finding) {
	add := func(wanted bool, exit int, text string) {
		if wanted {
			findings = append(findings, Finding{exit, text})
		}
	}
	suspects := a.suspects()
	brokenCases, openCases := Among(suspects, Broken), Among(suspects, Open)
	if a.Recorded {
		add(brokenCases != "", Fails, "broken: "+brokenCases)
		add(openCases != "", Undecided, "recorded answers cannot be tried again, and these are too few to tell a regression from noise: "+openCases)
	} else {
		add(brokenCases != "", Fails, "confirmed broken: "+brokenCases)
		add(openCases != "", Undecided, "errors or an early stop left these neither cleared nor confirmed: "+openCases)
	}
	var fallen, failing []string
	var passed, failed, measured bool
	for i := range a.cases {
		t := &a.cases[i]
		if !t.isNew() && t.tally(len(t.outcomes), ocena.Pass).Rate() < t.before.Rate() {
			fallen = append(fallen, t.ID)
		}
		if t.Failed > 0 && t.count(ocena.Pass) == 0 {
			failing = append(failing, Suspect{ID: t.ID, Before: t.before, Now: t.tally(len(t.outcomes), ocena.Fail)}.String())
		}
		passed, failed, measured = passed || t.before.Passed > 0, failed || t.Passed < t.Tried(), measured || t.Passed+t.Failed > 0
	}
	add(a.best.standing == broken, Fails, fmt.Sprintf("the suite did worse than the baseline (one-sided p = %.2g); %s fell: %s",
		a.best.p, plain.Count(len(fallen), "case"), plain.List(fallen)))
	add(a.worst.standing != cleared || a.best.standing == open, Undecided, "errors or an early stop leave it open whether the suite as a whole did worse")
	add(!measured, Undecided, "no case that counts for the gate was measured")
	add(failed && !passed, Undecided, "the baseline has no pass of any of these cases as they are now, so it could not show a regression")
	holds := findings == nil
	add(holds, Holds, "no regression against "+a.Name)
	add(holds && failing != nil, Holds, "still failing, but let through for having failed in the baseline too: "+plain.List(failing))
	return findings
}

// Thin reports whether the baseline has a single trial of most of its cases,
// which cannot tell a case that broke from one that rarely passed.
func (r *Regression) Thin() bool {
	single := 0
	for _, tally := range r.Baseline {
		if tally.Trials == 1 {
			single++
		}
	}
	return !r.SameAnswers && 2*single > len(r.Baseline)
}

// Alarmed reports whether the run fails against what the baseline measured.
func (r *Regression) Alarmed(s *summary.Summary) bool {
	a := r.assess(s)
	return a.best.standing == broken || slices.ContainsFunc(a.cases, func(t tries) bool { return t.best == broken && !t.isNew() })
}
