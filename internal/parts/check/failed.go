package check

import (
	"maps"
	"reflect"
	"slices"

	"ocena"
)

// Failed gives those of a case's checks and criteria, the defaults' included,
// that the verdicts show failing on one turn, or with 0 on the whole conversation.
func Failed(c *ocena.Case, turn int, verdicts []ocena.Verdict) ocena.Checks {
	failed := func(criterion string) bool {
		return slices.ContainsFunc(verdicts, func(v ocena.Verdict) bool {
			return v.Criterion == criterion && v.Turn == turn && v.Outcome == ocena.Fail && v.Counts()
		})
	}
	sources := []*ocena.Checks{&c.Checks}
	if turn > 0 {
		sources[0] = &c.Turns[turn-1].Checks
	} else if c.Defaults != nil {
		sources = append(sources, c.Defaults)
	}
	var kept ocena.Checks
	for _, checks := range sources {
		for _, entry := range freeChecks {
			entry.copyFailed(&kept, checks, failed)
		}
	}
	for _, criterion := range c.Criteria() {
		switch {
		case !failed(criterion.Name):
		case criterion.Grounded():
			kept.Grounded = true
		default:
			kept.Rubric = append(kept.Rubric, criterion.Text)
			kept.Expected = sources[0].Expected
		}
	}
	kept.Scores = maps.Clone(c.Scorers())
	maps.DeleteFunc(kept.Scores, func(name string, _ ocena.Scorer) bool { return !failed(ScoreCriterion(name)) })
	return kept
}

// copyFailed takes the failed items of a list, and any other value whole.
func (e *entry) copyFailed(to, from *ocena.Checks, failed func(criterion string) bool) {
	value, written := e.in(from)
	if !written {
		return
	}
	target, _ := e.in(to)
	for i, item := range e.rule.items(value) {
		if criterion, _ := item.names(e.key); !failed(criterion) {
			continue
		}
		switch e.rule.(type) {
		case each, calls:
			target.Set(reflect.Append(target, value.Index(i)))
		default:
			target.Set(value)
		}
	}
}
