package calibrate

import (
	"cmp"
	"maps"
	"slices"
)

// Tally is how often one criterion was disagreed on.
type Tally struct {
	Rubric        string `json:"rubric"`
	Verdicts      int    `json:"verdicts"`
	Disagreements int    `json:"disagreements"`
}

type tallies struct{ byRubric map[string]Tally }

func (t *tallies) add(rubric string, disagreed bool) {
	if t.byRubric == nil {
		t.byRubric = map[string]Tally{}
	}
	tally := t.byRubric[rubric]
	tally.Rubric = rubric
	tally.Verdicts++
	if disagreed {
		tally.Disagreements++
	}
	t.byRubric[rubric] = tally
}

// worst lists the criteria that were disagreed on, most often first.
func (t *tallies) worst() []Tally {
	worst := slices.AppendSeq([]Tally{}, maps.Values(t.byRubric))
	worst = slices.DeleteFunc(worst, func(t Tally) bool { return t.Disagreements == 0 })
	slices.SortFunc(worst, func(a, b Tally) int {
		return cmp.Or(b.Disagreements-a.Disagreements, a.Verdicts-b.Verdicts, cmp.Compare(a.Rubric, b.Rubric))
	})
	return worst
}
