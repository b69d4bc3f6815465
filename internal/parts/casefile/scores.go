package casefile

import (
	"maps"
	"slices"
	"strconv"

	"ocena"
	"ocena/internal/parts/check"
)

// scores validates what is about the whole case. The checks' table has validated each score.
func (v *validator) scores(c *ocena.Case) {
	if c.Relevant != nil {
		if _, err := check.Grades(c.Relevant); err != nil {
			v.report(err.Error(), "relevant")
		}
	}
	for i := range c.Turns {
		if len(c.Turns[i].Scores) > 0 {
			const advice = "move it to the case, where an expression can read .turns"
			v.report("a score is of the whole conversation; "+advice, "turns", strconv.Itoa(i+1), "scores")
		}
	}
	if len(c.Scores) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(c.Scores)) {
		if c.Scores[name].Skip && (c.Defaults == nil || c.Defaults.Scores[name].Kind() == "") {
			v.report("`defaults` has no score of this name to skip", "scores", name)
		}
	}
}
