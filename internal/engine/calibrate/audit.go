package calibrate

import (
	"cmp"
	"context"
	"time"

	"ocena"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/grade"
)

// AuditBar is the most that the cheap judge may disagree with the strict one.
const AuditBar = 0.05

// Audit is the two judges' verdicts on every answer of a run.
type Audit struct {
	RunID  string    `json:"run_id"`
	At     time.Time `json:"at"`
	Cheap  string    `json:"cheap"`
	Strict string    `json:"strict"`
	// Verdicts is how many were asked of each judge, and Errors how many of those
	// lack either judge's. FirstError says why.
	Verdicts   int    `json:"verdicts"`
	Errors     int    `json:"errors"`
	FirstError string `json:"first_error,omitempty"`
	// Rate is the share of all verdicts that differ.
	Rate float64 `json:"rate"`
	// FalsePasses are the confident cheap passes that the strict judge failed.
	FalsePasses   int       `json:"false_passes"`
	Disagreements []Dispute `json:"disagreements"`
	Criteria      []Tally   `json:"criteria"`
	Spend
}

// Dispute is one criterion on which the judges differ.
type Dispute struct {
	CaseID    string  `json:"case_id"`
	N         int     `json:"trial"`
	Criterion string  `json:"criterion"`
	Rubric    string  `json:"rubric"`
	Cheap     Finding `json:"cheap"`
	Strict    Finding `json:"strict"`
}

// Finding is what one judge said.
type Finding struct {
	Verdict   ocena.Outcome `json:"verdict"`
	Confident bool          `json:"confident"`
	Reason    string        `json:"reason"`
}

// Exit is 1 above the bar, and otherwise 3 if any verdict is missing.
func (a *Audit) Exit() int {
	switch {
	case a.Rate > AuditBar+rounding:
		return gate.Fails
	case a.Errors > 0 || a.Verdicts == 0:
		return gate.Undecided
	}
	return gate.Holds
}

// Audit puts every answer to both judges. Its errors are those of Calibrate.
func (p *Panel) Audit(ctx context.Context, answers []Answer) (*Audit, error) {
	judges, verdicts := []grade.Judge{p.Cheap, p.Strict}, make([]ocena.Verdict, 2*len(answers))
	err := each(ctx, len(verdicts), p.Flush, func(ctx context.Context, i int) error {
		t, err := (&Panel{Strict: judges[i%2], Secrets: p.Secrets}).ask(ctx, answers[i/2])
		if err == nil {
			verdicts[i] = t.Verdicts[0]
			verdicts[i].Judgement.Exchange = nil // a copy of the transcript
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	audit := &Audit{Verdicts: len(answers), Disagreements: []Dispute{}}
	var criteria tallies
	for i, a := range answers {
		var said [2]Finding
		problem := ""
		for j, v := range verdicts[2*i : 2*i+2] {
			audit.add(v.Judgement)
			if said[j] = (Finding{v.Outcome, v.Judgement.Confident, v.Reason}); v.Outcome == ocena.Error {
				problem = v.Cause + ": " + v.Reason
			}
		}
		cheap, strict := said[0], said[1]
		if problem != "" {
			audit.Errors, audit.FirstError = audit.Errors+1, cmp.Or(audit.FirstError, problem)
			continue
		}
		if criteria.add(a.Criterion.Text, cheap.Verdict != strict.Verdict); cheap.Verdict == strict.Verdict {
			continue
		}
		audit.Disagreements = append(audit.Disagreements, Dispute{a.CaseID, a.N, a.Criterion.Name, a.Criterion.Text, cheap, strict})
		if cheap.Verdict == ocena.Pass && cheap.Confident {
			audit.FalsePasses++
		}
	}
	audit.Rate, audit.Criteria = float64(len(audit.Disagreements))/float64(max(1, len(answers))), criteria.worst()
	return audit, nil
}
