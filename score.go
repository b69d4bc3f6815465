package ocena

import (
	"maps"
	"slices"
)

// Score is how well one trial did on one measure, from 0 to 1.
type Score struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Reason is a script's own account of the value.
	Reason string `json:"reason,omitempty"`
	// Expected and Given are the two sides of a label score, without outer space. Given may be empty.
	Expected string `json:"expected,omitempty"`
	Given    string `json:"given,omitempty"`
	// Matched and Missed divide the expected fields of a fields score.
	Matched []string `json:"matched,omitempty"`
	Missed  []string `json:"missed,omitempty"`
}

// ScoreKind says how a score is computed. It is the key that a Scorer has set.
type ScoreKind string

// The kinds of score.
const (
	ScoreLabel     ScoreKind = "label"
	ScoreFields    ScoreKind = "fields"
	ScoreRetrieval ScoreKind = "retrieval"
	ScoreJQ        ScoreKind = "jq"
	ScoreScript    ScoreKind = "script"
)

// Scorer is a score as it is written under `scores`. It has exactly one kind, or else Skip.
type Scorer struct {
	Label     string   `json:"label,omitempty" jsonschema:"A jq expression for a label: 1 if it is the expected one, in any letter case."`
	Fields    string   `json:"fields,omitempty" jsonschema:"A jq expression for an object: the share of expected's fields that it matches."`
	Retrieval string   `json:"retrieval,omitempty" jsonschema:"recall@K, precision@K, mrr or ndcg@K of retrieved, against relevant."`
	JQ        string   `json:"jq,omitempty" jsonschema:"A jq expression for a number from 0 to 1."`
	Script    []string `json:"script,omitempty" jsonschema:"A command that prints a number from 0 to 1."`
	Min       *float64 `json:"min,omitempty" jsonschema:"The lowest score with which a trial passes; 1 for label and fields unless set."`
	Skip      bool     `json:"skip,omitempty" jsonschema:"On a case: the score of this name in defaults does not apply to it."`
}

// Kind is empty if none is written.
func (s Scorer) Kind() ScoreKind {
	switch {
	case s.Label != "":
		return ScoreLabel
	case s.Fields != "":
		return ScoreFields
	case s.Retrieval != "":
		return ScoreRetrieval
	case s.JQ != "":
		return ScoreJQ
	case len(s.Script) > 0:
		return ScoreScript
	}
	return ""
}

// Minimum is the lowest score with which a trial passes. The score is a check only if that is over 0.
func (s Scorer) Minimum() float64 {
	if s.Min != nil {
		return *s.Min
	}
	if s.Label != "" || s.Fields != "" {
		return 1
	}
	return 0
}

// Scorers are the scores that each trial of the case gets, by name: the
// defaults', and over them its own. The map may be shared, and must not be changed.
func (c *Case) Scorers() map[string]Scorer {
	var defaults map[string]Scorer
	if c.Defaults != nil {
		defaults = c.Defaults.Scores
	}
	if len(c.Scores) == 0 {
		return defaults
	}
	all := make(map[string]Scorer, len(defaults)+len(c.Scores))
	maps.Copy(all, defaults)
	maps.Copy(all, c.Scores)
	maps.DeleteFunc(all, func(_ string, s Scorer) bool { return s.Skip })
	return all
}

// ScoreNames lists the names of Scorers in order.
func (c *Case) ScoreNames() []string {
	scorers := c.Scorers()
	if len(scorers) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(scorers))
}

// Unscored lists the case's scores that a trial of it lacks.
func (c *Case) Unscored(r *Result) (names []string) {
	for name := range c.Scorers() {
		if r.Score(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Score finds one of the scores that could be computed, or gives nil.
func (r *Result) Score(name string) *Score {
	for i := range r.Scores {
		if r.Scores[i].Name == name {
			return &r.Scores[i]
		}
	}
	return nil
}
