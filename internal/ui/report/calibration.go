package report

import (
	"fmt"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
)

// worstCriteria is how many of them a calibration lists.
const worstCriteria = 5

// Bar is a threshold as it was written: "90%".
func Bar(share float64) string { return fmt.Sprintf("%.10g%%", 100*share) }

func spent(s calibrate.Spend) string { return plain.Count(s.Calls, "call") + ", " + s.Cost.String() }

// Calibrations writes judges' figures side by side, then each one's disagreements.
func (p *Printer) Calibrations(all []*calibrate.Calibration) {
	figure := func(value *float64) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprintf("%.4f", *value)
	}
	rows := [][]any{{"judge", "models", "labels", "agreement", "95% interval", "kappa", "TPR", "TNR", "errors", "cost"}}
	add := func(name, models string, a *gate.Agreement, spend calibrate.Spend) {
		rows = append(rows, []any{name, models, a.Labels, Bold.Of(plain.Percent(a.Rate)), Interval(a.CI95),
			figure(a.Kappa), figure(a.TPR), figure(a.TNR), a.Errors, spent(spend)})
	}
	for _, c := range all {
		add(c.Judge, strings.Join(c.Models, ", "), &c.Agreement, c.Spend)
		if w := c.Without; w != nil {
			add(c.Judge, "without "+w.Of, &w.Agreement, w.Spend)
		}
	}
	p.Table(rows)
	for _, c := range all {
		p.calibration(c)
	}
	p.Printf("\n")
	p.labelFacts(all[0])
	p.guidanceFacts(all)
	for _, c := range all {
		figures := fmt.Sprintf("%s agrees on %s", c.Judge, plain.Percent(c.Rate))
		p.conclusion(c.Exit(), map[int]string{
			gate.Holds:     figures + ", which reaches " + Bar(c.Bar),
			gate.Fails:     figures + ", which is below " + Bar(c.Bar) + "; reword the worst criteria, or use a stronger judge, and calibrate again",
			gate.Undecided: fmt.Sprintf("%s and gave no verdict on %s, so it may or may not reach %s", figures, plain.Count(c.Errors, "label"), Bar(c.Bar)),
		})
	}
}

func (p *Printer) calibration(c *calibrate.Calibration) {
	m := c.Confusion
	p.Printf("\n")
	p.Table([][]any{
		{Bold.Of(c.Judge), "judge passes", "judge fails", "no verdict"},
		{"person passes", m.TP, m.FN, m.ErrorsOnPass},
		{"person fails", m.FP, m.TN, m.ErrorsOnFail},
	})
	said := map[string]bool{}
	for _, d := range c.Disagreements {
		if d.Judge == ocena.Error && said[d.Reason] {
			continue
		}
		p.Printf("\n%s  person %s, judge %s\n", Bold.Of(d.ID), Mark(ocena.Outcome(d.Person)), Mark(d.Judge))
		p.Printf("  criterion  %s\n  answer     %s\n  judge      %s: %s\n", d.Rubric, d.Output, d.GradedBy, d.Reason)
		if said[d.Reason] = true; d.Note != "" {
			p.Printf("  person     %s\n", d.Note)
		}
	}
	if len(c.Worst) > 0 {
		p.Printf("\n%s\n", Bold.Of("worst criteria"))
	}
	for _, t := range c.Worst[:min(len(c.Worst), worstCriteria)] {
		p.Printf("  %d of %d wrong  %s\n", t.Disagreements, t.Verdicts, t.Rubric)
	}
}

func (p *Printer) guidanceFacts(all []*calibrate.Calibration) {
	marked := 0
	for _, c := range all {
		if c.Without != nil {
			p.fact("effect", Plain.Of(c.Judge+": "+Gain(c.Without)))
			marked = c.Without.Marked
		}
	}
	if marked > 0 {
		p.fact("overruled", Plain.Of(plain.Count(marked, "more label")+
			" that the judge gets wrong unaided, now marked in evals/labels.jsonl to come first as examples; commit it"))
	}
}

// Gain says what a judge's instructions and examples change, and whether that is beyond noise.
func Gain(w *calibrate.Without) string {
	finding := map[calibrate.Change]string{
		calibrate.Better: "a gain beyond noise",
		calibrate.Worse:  "a loss beyond noise",
		calibrate.Noise:  "no change beyond noise",
	}[w.Change]
	text := fmt.Sprintf("with its %s it gets %s right that it got wrong, and %d the other way: %s (%s)",
		w.Of, plain.Count(w.Fixed, "label"), w.Broke, finding, pValue(w.P))
	if w.Unpaired > 0 {
		text += "; " + plain.Count(w.Unpaired, "label") + " without both verdicts left out"
	}
	return text
}

func (p *Printer) labelFacts(c *calibrate.Calibration) {
	if c.Weighted {
		p.fact("weights", Plain.Of("rates weigh each label by its chance of being drawn; the counts do not"))
	}
	if c.Reworded > 0 {
		p.fact("reworded", Plain.Of(plain.Count(c.Reworded, "label")+" judged by the case's new wording"))
	}
	if c.Outdated > 0 {
		p.fact("outdated", Plain.Of(plain.Count(c.Outdated, "label")+" judged by the label's own wording, since the case's new one may be about something else"))
	}
	for _, warning := range c.Warnings {
		p.fact("labels", Yellow.Of("WARNING: "+warning))
	}
}

func (p *Printer) fact(topic string, text Styled) {
	p.Printf("%s %s\n", Dim.Of(fmt.Sprintf("%-9s", topic)), text)
}

// conclusion is the last line of a measurement, chosen by its exit code.
func (p *Printer) conclusion(exit int, texts map[int]string) {
	state := map[int]Styled{gate.Holds: Green.Of("holds"), gate.Fails: Red.Of("fails"), gate.Undecided: Yellow.Of("not measured")}[exit]
	p.fact("result", state.Style.Of(state.Text+": "+texts[exit]))
}
