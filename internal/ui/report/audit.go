package report

import (
	"fmt"

	"ocena/internal/base/plain"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
)

// Audit writes where the two judges differ, by criterion.
func (p *Printer) Audit(a *calibrate.Audit) {
	p.Printf("audit of run %s  cheap %s  strict %s\n", a.RunID, a.Cheap, a.Strict)
	byRubric := map[string][]calibrate.Dispute{}
	for _, d := range a.Disagreements {
		byRubric[d.Rubric] = append(byRubric[d.Rubric], d)
	}
	for _, t := range a.Criteria {
		p.Printf("\n%d of %d differ  %s\n", t.Disagreements, t.Verdicts, Bold.Of(t.Rubric))
		for _, d := range byRubric[t.Rubric] {
			p.Printf("  %s, trial %d, %s\n", d.CaseID, d.N, d.Criterion)
			p.Printf("    cheap  %s %s\n    strict %s %s\n", Mark(d.Cheap.Verdict), d.Cheap.Reason, Mark(d.Strict.Verdict), d.Strict.Reason)
		}
	}
	p.Printf("\n")
	p.fact("differ", Plain.Of(fmt.Sprintf("%d of %s (%s); confident cheap passes among them, which a run could let stand: %d",
		len(a.Disagreements), plain.Count(a.Verdicts, "verdict"), plain.Percent(a.Rate), a.FalsePasses)))
	if a.Errors > 0 {
		p.fact("errors", Yellow.Of(fmt.Sprintf("%d without both verdicts; the first: %s", a.Errors, a.FirstError)))
	}
	p.fact("cost", Plain.Of(spent(a.Spend)))
	p.conclusion(a.Exit(), map[int]string{
		gate.Holds:     "the judges differ on at most " + Bar(calibrate.AuditBar),
		gate.Fails:     "the judges differ on more than " + Bar(calibrate.AuditBar) + "; reword the criteria above, choose a better cheap judge, or run with --judge strict",
		gate.Undecided: "a judge failed to answer; audit again, which asks only for what is missing",
	})
}
