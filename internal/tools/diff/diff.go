// Package diff compares runs: whether the difference is more than noise, which
// cases make it up, and what changed underneath.
package diff

import (
	"cmp"
	"context"
	"slices"

	"ocena/internal/base/plain"
	"ocena/internal/base/stats"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// significance is the two-sided level at which a difference stops being noise.
const significance = 0.05

// Verdict is the conclusion.
type Verdict string

// NotMeasured means that no unedited case has an outcome in both runs.
const (
	Worse       Verdict = "worse"
	Better      Verdict = "better"
	WithinNoise Verdict = "within_noise"
	NotMeasured Verdict = "not_measured"
)

// Diff is how run B differs from run A. Its lists hold only what differs.
type Diff struct {
	A *Side `json:"-"`
	B *Side `json:"-"`

	Verdict Verdict `json:"verdict"`
	// Compared counts the cases behind the verdict: measured in both runs, and
	// not edited. RateA and RateB are the means of their rates.
	Compared int     `json:"compared"`
	RateA    float64 `json:"rate_a"`
	RateB    float64 `json:"rate_b"`
	// P is the two-sided p-value of the exact paired test.
	P float64 `json:"p"`
	// Detectable is how many cases must break for that test to show it.
	Detectable int `json:"detectable_cases"`
	// ByGate means that B's regression gate, which tried cases again, decided the
	// verdict where the paired test could not. Confirmed are the broken cases that it confirmed.
	ByGate    bool           `json:"by_gate,omitempty"`
	Confirmed []gate.Suspect `json:"confirmed,omitempty"`
	// SameAnswers means that only the grading can differ.
	SameAnswers bool `json:"same_answers"`

	Cases []Case `json:"cases"`
	// Flaky are the cases whose rate moved too little to call them broken or
	// fixed, and Unmeasured those with nothing but errors in one run or both.
	Flaky      []Case    `json:"flaky"`
	Unmeasured []Case    `json:"unmeasured"`
	Changed    []Changed `json:"changed"`
	// Notes qualify the comparison.
	Notes []string `json:"notes"`
}

// Runs says how run b differs from run a, in its cases and in what was under test.
func Runs(ctx context.Context, p *project.Project, a, b *store.Run) (*Diff, error) {
	sides, err := Sides(ctx, a, b)
	if err != nil {
		return nil, err
	}
	d := Compare(sides[0], sides[1])
	return d, d.explain(ctx, p.Dir, notCode(a, b))
}

// Compare compares only the cases of two runs.
func Compare(a, b *Side) *Diff {
	d := &Diff{A: a, B: b, Verdict: NotMeasured, P: 1, SameAnswers: a.Answers == b.Answers,
		Cases: []Case{}, Flaky: []Case{}, Unmeasured: []Case{}, Changed: []Changed{}, Notes: []string{}}
	before := make(map[string]*summary.Case, len(a.Summary.Cases))
	for i := range a.Summary.Cases {
		before[a.Summary.Cases[i].ID] = &a.Summary.Cases[i]
	}
	defaultsChanged := d.compareDefaults()
	var pairs []stats.Pair
	var alone []Case
	for i := range b.Summary.Cases {
		now := &b.Summary.Cases[i]
		then := before[now.ID]
		delete(before, now.ID)
		if then == nil {
			alone = append(alone, Case{ID: now.ID, Change: Added, B: d.state(now)})
		} else if pair, counts := d.compareCase(then, now, defaultsChanged); counts {
			pairs = append(pairs, pair)
		}
	}
	for i := range a.Summary.Cases {
		if then := &a.Summary.Cases[i]; before[then.ID] != nil {
			alone = append(alone, Case{ID: then.ID, Change: Removed, A: d.state(then)})
		}
	}
	if a.Selection == b.Selection {
		d.Cases = append(d.Cases, alone...)
		for _, c := range alone {
			d.Changed = append(d.Changed, Changed{Kind: "cases", Name: c.ID, Change: c.Change})
		}
	} else if alone != nil {
		common := len(a.Summary.Cases) - len(before)
		d.note("the runs selected different cases, so this compares only the " + plain.Count(common, "case") + " in common")
	}
	slices.SortStableFunc(d.Cases, func(x, y Case) int {
		return cmp.Compare(slices.Index(Changes, x.Change), slices.Index(Changes, y.Change))
	})
	d.qualify()
	d.conclude(pairs)
	return d
}

func (d *Diff) note(text string) { d.Notes = append(d.Notes, text) }

func (d *Diff) qualify() {
	if d.SameAnswers {
		d.note("the answers are identical; only the grading differs")
	}
	if d.A.ChecksOnly != d.B.ChecksOnly {
		d.note("one run set rubrics aside (--checks-only), so only the checks are compared")
	}
	for _, side := range []*Side{d.A, d.B} {
		if !side.Finished() {
			d.note("run " + side.ID + " is unfinished")
		} else if n := side.Summary.Errors; n > 0 {
			d.note("run " + side.ID + " has " + plain.Count(n, "error") + "; an error is neither a pass nor a failure here")
		}
	}
}

func (d *Diff) conclude(pairs []stats.Pair) {
	d.Compared = len(pairs)
	if d.Compared == 0 {
		return
	}
	for _, pair := range pairs {
		d.RateA += pair.Before.Rate()
		d.RateB += pair.After.Rate()
	}
	d.RateA /= float64(d.Compared)
	d.RateB /= float64(d.Compared)
	worse, better := stats.Paired(pairs)
	d.P = stats.TwoSided(worse, better)
	d.Detectable = stats.Detectable(pairs)
	// The noise of the other cases, or their gains, can hide one that surely broke.
	var sure []string
	confirmed := make(map[string]gate.Suspect, len(d.B.Confirmed))
	for _, suspect := range d.B.Confirmed {
		confirmed[suspect.ID] = suspect
	}
	for _, c := range d.With(Broke) {
		if suspect, ok := confirmed[c.ID]; ok {
			d.Confirmed = append(d.Confirmed, suspect)
		} else if p, _ := stats.Paired([]stats.Pair{{Before: c.A.Tally, After: c.B.Tally}}); p <= significance/2/float64(d.Compared) {
			sure = append(sure, c.ID)
		}
	}
	if sure != nil {
		d.Notes = slices.Insert(d.Notes, 0, "broke by more than noise can explain: "+plain.List(sure))
	}
	alarmed := d.Confirmed != nil || (slices.Contains(d.B.WorseThan, d.A.ID) && d.A.ChecksOnly == d.B.ChecksOnly)
	switch {
	case d.P > significance && alarmed:
		d.Verdict, d.ByGate = Worse, true
	case d.P > significance:
		d.Verdict = WithinNoise
	case worse < better:
		d.Verdict = Worse
	default:
		d.Verdict = Better
	}
}

// With lists the cases that changed in one way.
func (d *Diff) With(change Change) []Case {
	return slices.DeleteFunc(slices.Clone(d.Cases), func(c Case) bool { return c.Change != change })
}
