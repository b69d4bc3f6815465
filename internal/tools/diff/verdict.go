package diff

import (
	"slices"

	"ocena/internal/base/stats"
	"ocena/internal/engine/gate"
)

// conclude gives the verdict: the gate's where it has one, and else the paired test's.
func (d *Diff) conclude(pairs []stats.Pair) {
	d.Compared = len(pairs)
	worse, better := 1.0, 1.0
	if d.Compared > 0 {
		for _, pair := range pairs {
			d.RateA += pair.Before.Rate()
			d.RateB += pair.After.Rate()
		}
		d.RateA /= float64(d.Compared)
		d.RateB /= float64(d.Compared)
		worse, better = stats.Paired(pairs)
		d.P = stats.TwoSided(worse, better)
		d.Detectable = stats.Detectable(pairs)
	}
	alarmed := d.applyGate()
	cleared := d.Gate != nil && d.Gate.Exit == gate.Holds
	fell := d.P <= significance && worse < better
	switch {
	case alarmed:
		d.Verdict, d.ByGate = Worse, !fell
	case d.Compared == 0:
	case fell && !cleared:
		d.Verdict = Worse
	case d.P <= significance && !fell:
		d.Verdict = Better
	default:
		d.Verdict = WithinNoise
	}
}

// applyGate holds B against A as `run --baseline` would, and reports whether it did worse.
func (d *Diff) applyGate() bool {
	own, err := gate.Recorded(d.B.Run)
	// A judge that cannot be believed proves nothing.
	if err != nil || own.Trust.Doubted() || d.A.evidence == nil {
		return false
	}
	evidence := d.A.evidence
	if held := d.B.heldAgainst; held != nil && slices.Contains(held.Runs, d.A.ID) {
		evidence = held
	}
	d.Gate = gate.Compare(gate.NewBaseline(evidence, d.B.suite(), nil), d.B.Run, d.B.observed)
	d.Confirmed = d.Gate.Comparison.In(gate.Broken)
	// B's own baseline may have had more trials of a case than A has.
	if own.Exit == gate.Fails && own.Comparison != nil && d.Confirmed == nil {
		broke := d.With(Broke)
		for _, suspect := range own.Comparison.In(gate.Broken) {
			if slices.ContainsFunc(broke, func(c Case) bool { return c.ID == suspect.ID }) {
				d.Confirmed = append(d.Confirmed, suspect)
			}
		}
	}
	return d.Gate.Comparison.Alarm || d.Confirmed != nil
}
