package report

import (
	"fmt"
	"strings"

	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/engine/gate"
)

func againstBaseline(f gate.Finding, c *gate.Comparison) string {
	listed := suspects(f.Suspects, f.Count)
	switch {
	case f.Kind == gate.NoRegression:
		return "no regression against " + baselineName(c)
	case f.Kind == gate.StillFailing:
		return "still failing, but let through for having failed in the baseline too: " + listed
	case f.Kind == gate.CasesBroken && c.Recorded:
		return "broken: " + listed
	case f.Kind == gate.CasesBroken:
		return "confirmed broken: " + listed
	case f.Kind == gate.CasesOpen && c.Recorded:
		return "recorded answers cannot be tried again, and these are too few to tell a regression from noise: " + listed
	case f.Kind == gate.CasesOpen:
		return "errors or an early stop left these neither cleared nor confirmed: " + listed
	case f.Kind == gate.SuiteFell:
		return fmt.Sprintf("the suite did worse than the baseline (one-sided p = %.2g); %s fell: %s",
			f.P, plain.Count(f.Count, "case"), plain.ListOf(f.Cases, f.Count))
	}
	return string(f.Kind) // a newer ocena's
}

func baselineName(c *gate.Comparison) string {
	if len(c.Runs) == 1 {
		return "run " + c.Runs[0]
	}
	return fmt.Sprintf("%d runs of commit %s", len(c.Runs), git.Short(c.Commit))
}

// Suspects lists cases with how they did in the baseline and now.
func Suspects(all []gate.Suspect) string { return suspects(all, len(all)) }

func suspects(first []gate.Suspect, count int) string {
	texts := make([]string, len(first))
	for i, s := range first {
		texts[i] = fmt.Sprintf("%s (%d/%d, now %d/%d)", s.ID, s.Before.Passed, s.Before.Trials, s.Now.Passed, s.Now.Trials)
		if s.Before.Trials == 0 {
			texts[i] = fmt.Sprintf("%s (new or edited, %d/%d)", s.ID, s.Now.Passed, s.Now.Trials)
		}
	}
	return plain.ListOf(texts, count)
}

func (n *notes) baseline(c *gate.Comparison) {
	text := fmt.Sprintf("%s, with evidence on %d of %s", baselineName(c), c.Known, plain.Count(c.Cases, "case"))
	if c.Known < c.Cases {
		text += "; the rest count as new"
	}
	if c.Changed != nil {
		text += "; changed since: " + strings.Join(c.Changed, ", ")
	}
	if c.Gone != nil {
		text += "; no longer run: " + plain.List(c.Gone)
	}
	n.add("baseline", text, c)
	if c.PassedOver != "" {
		n.add("baseline", "the latest run's gate did not hold, so its baseline stays; to accept that run, use --baseline "+c.PassedOver, nil)
	}
	if cleared := gate.Among(c.Suspects, gate.Cleared); len(cleared) > 0 {
		n.add("cleared", "failed, but not shown to be broken: "+Suspects(cleared), nil)
	}
	if c.Unmended != nil {
		n.warn("baseline", "it holds a regression that its own gate confirmed, and that is not mended: "+plain.List(c.Unmended), nil)
	}
	if c.Alarm && c.Thin {
		n.warn("baseline", "it has one trial a case, which cannot tell a broken case from one that rarely passed; make the baseline with --repeat 3", nil)
	}
}
