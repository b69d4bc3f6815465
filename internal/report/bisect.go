package report

import (
	"ocena/internal/bisect"
	"ocena/internal/gate"
	"ocena/internal/git"
	"ocena/internal/summary"
)

// Bisect writes where cases broke.
func (p *Printer) Bisect(r *bisect.Result) {
	for i, culprit := range r.Culprits {
		what := "first bad commit"
		if i > 0 {
			what = "a later bad commit"
		}
		if c := culprit.Commits[0]; len(culprit.Commits) == 1 {
			p.Printf("%s: %s %s\n", what, Bold.Of(c.SHA), c.Subject)
		} else {
			p.Printf("%s: one of these %d, which the search could not tell apart\n", what, len(culprit.Commits))
			for _, c := range culprit.Commits {
				p.Printf("    %s %s\n", Bold.Of(git.Short(c.SHA)), c.Subject)
			}
		}
		p.Printf("  broke %s (%s sure)\n", gate.Some(culprit.Cases), summary.Percent(min(culprit.Chance, 0.999)))
	}
	p.Printf("searched %s with %s", summary.Count(r.Commits, "commit"), summary.Count(r.Trials, "trial"))
	if len(r.Skipped) > 0 {
		p.Printf("; skipped %d that could not be tested", len(r.Skipped))
	}
	p.Printf("\n")
}
