package report

import (
	"maps"
	"slices"

	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/tools/bisect"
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
		harm := "broke"
		if culprit.Scores != nil {
			harm = "lowered the score " + plain.List(culprit.Scores) + ", most in"
		}
		p.Printf("  %s %s (%s sure)\n", harm, plain.List(culprit.Cases), plain.Percent(min(culprit.Chance, 0.999)))
		if culprit.Changed != nil {
			p.Printf("  changed: %s\n", plain.List(culprit.Changed))
		}
		for _, id := range slices.Sorted(maps.Keys(culprit.Errors)) {
			p.Printf("  %s ends in an error: %s\n", id, culprit.Errors[id])
		}
	}
	if len(r.Unconfirmed) > 0 {
		p.Printf("not traced, as the difference from GOOD did not show again: %s\n", plain.List(r.Unconfirmed))
	}
	p.Printf("searched %s with %s", plain.Count(r.Commits, "commit"), plain.Count(r.Trials, "trial"))
	if len(r.Skipped) > 0 {
		p.Printf("; skipped %d that could not be tested", len(r.Skipped))
	}
	p.Printf("\n")
}
