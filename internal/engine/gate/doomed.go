package gate

import "ocena"

// Doomed returns a function that is shown each counted trial's result, and
// reports whether the rules can no longer hold, whatever the other trials bring.
// Errors doom nothing, since a resume may yet measure them.
func (r Rules) Doomed(cases []ocena.Case) func(ocena.Result) bool {
	byID := make(map[string]*ocena.Case, len(cases))
	for i := range cases {
		if cases[i].KnownFailure == "" {
			byID[cases[i].ID] = &cases[i]
		}
	}
	var lost float64 // in cases
	return func(result ocena.Result) bool {
		c := byID[result.CaseID]
		if c == nil || result.Outcome != ocena.Fail {
			return false
		}
		if c.MustPass || r.MinPassRate == nil {
			return c.MustPass || !r.Baseline
		}
		lost += 1 / float64(c.Repeat)
		return 1-lost/float64(len(byID)) < *r.MinPassRate/100-rounding
	}
}
