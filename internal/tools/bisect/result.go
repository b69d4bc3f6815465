package bisect

import (
	"cmp"
	"slices"
)

// Result is where the cases broke.
type Result struct {
	// FirstBad is the earliest of the cases' culprits. It is nil if that is not
	// one commit, and Candidates then lists those that it may be.
	FirstBad   *string   `json:"first_bad"`
	Candidates []*Commit `json:"candidates"`
	Good       string    `json:"good"`
	Bad        string    `json:"bad"`
	Culprits   []Culprit `json:"culprits"`
	// Unconfirmed are the cases that seemed to break at a commit, and then did not.
	Unconfirmed []string `json:"unconfirmed"`
	// Skipped are the commits that could not be tested.
	Skipped []string `json:"skipped"`
	Commits int      `json:"commits"`
	Trials  int      `json:"trials"`
}

// Culprit is the commit that broke some cases, or the commits that the search
// could not tell apart.
type Culprit struct {
	Commits []*Commit `json:"commits"`
	Cases   []string  `json:"cases"`
	// Scores are those that fell here, where no case began to fail. Cases are then those that fell most.
	Scores []string `json:"scores,omitempty"`
	// Errors has the error at BAD of each case that began to end in errors here.
	Errors map[string]string `json:"errors,omitempty"`
	// Changed are the kinds of thing, such as "prompt", in which an observed agent's requests changed here.
	Changed []string `json:"changed,omitempty"`
	// Chance is that of being right, for the least certain of the cases.
	Chance float64 `json:"chance"`
}

func newResult(h *History) *Result {
	return &Result{Good: h.Good, Bad: h.Bad(), Commits: len(h.Commits), Unconfirmed: []string{}, Skipped: []string{}}
}

// add takes the culprit of one case, and its errors if those were traced.
func (r *Result) add(found Culprit, reasons []string) {
	at := slices.IndexFunc(r.Culprits, func(c Culprit) bool { return slices.Equal(c.Commits, found.Commits) })
	if at < 0 {
		at = len(r.Culprits)
		r.Culprits = append(r.Culprits, Culprit{Commits: found.Commits, Errors: map[string]string{}, Chance: 1})
	}
	known := &r.Culprits[at]
	known.Chance = min(known.Chance, found.Chance)
	id := found.Cases[0]
	if !slices.Contains(known.Cases, id) {
		known.Cases = append(known.Cases, id)
	}
	if len(reasons) > 0 {
		known.Errors[id] = reasons[len(reasons)-1]
	}
}

func (r *Result) finish(h *History) {
	slices.SortStableFunc(r.Culprits, func(a, b Culprit) int {
		return cmp.Compare(slices.Index(h.Commits, a.Commits[0]), slices.Index(h.Commits, b.Commits[0]))
	})
	r.Candidates = r.Culprits[0].Commits
	if len(r.Candidates) == 1 {
		r.FirstBad = &r.Candidates[0].SHA
	}
}
