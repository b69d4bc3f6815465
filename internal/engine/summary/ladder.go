package summary

import (
	"slices"

	"ocena"
)

// Ladder is what the judges did in a run.
type Ladder struct {
	Cheap  Rung `json:"cheap,omitzero"`
	Strict Rung `json:"strict,omitzero"`
	// Trusted is how many cheap passes stand without a strict verdict.
	Trusted    int `json:"trusted"`
	Audited    int `json:"audited"`
	Overturned int `json:"overturned"`
	// Unaudited is how many passes were drawn for the audit, but got no strict verdict.
	Unaudited int `json:"unaudited"`
}

// Rung is what one judge did.
type Rung struct {
	Model    string      `json:"model"`
	Verdicts int         `json:"verdicts"`
	Cached   int         `json:"cached"`
	Calls    int         `json:"calls"`
	Usage    ocena.Usage `json:"usage"`
	Cost     ocena.Cost  `json:"cost"`
}

// Add takes in the judges' verdicts on one trial, in the order given.
func (l *Ladder) Add(verdicts []ocena.Verdict) {
	unaudited := map[string]bool{}
	for i := range verdicts {
		v := &verdicts[i]
		j, rung := v.Judgement, &l.Strict
		if j == nil {
			continue
		}
		if j.Rung == ocena.Cheap {
			rung = &l.Cheap
		}
		rung.Calls, rung.Usage, rung.Cost = rung.Calls+j.Calls, rung.Usage.Add(j.Usage), rung.Cost.Add(j.Cost)
		if v.Outcome == ocena.Error {
			if j.Audit {
				unaudited[v.Criterion] = true
			}
			continue
		}
		rung.Model = v.GradedBy
		rung.Verdicts++
		if j.Cached {
			rung.Cached++
		}
		if j.Rung == ocena.Cheap && v.Counts() {
			l.Trusted++
		}
		if j.Audit {
			delete(unaudited, v.Criterion)
			l.Audited++
			if v.Outcome == ocena.Fail {
				l.Overturned++
			}
		}
	}
	l.Unaudited += len(unaudited)
}

// Judged reports whether a judge had a say in any trial, if only in one that a score had failed already.
func (s *Summary) Judged() bool {
	decided := func(c Case) bool {
		return slices.ContainsFunc(c.Counted, func(r ocena.Result) bool { return r.Judged() })
	}
	return s.Ladder.Cheap.Verdicts+s.Ladder.Strict.Verdicts > 0 || slices.ContainsFunc(s.Cases, decided)
}

// Saved estimates what strict-only judging would have cost on top, from this
// run's own strict calls. It is negative where the cheap judge was no help, and
// not known without prices or without a paid strict call.
func (l *Ladder) Saved() (usd float64, known bool) {
	paid := l.Strict.Verdicts - l.Strict.Cached
	if paid == 0 || l.Strict.Cost.Unknown || l.Cheap.Cost.Unknown {
		return 0, false
	}
	return l.Strict.Cost.USD/float64(paid)*float64(l.Trusted) - l.Cheap.Cost.USD, true
}
