package report

import (
	"fmt"
	"strings"

	"ocena/internal/base/plain"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
)

// ProbeStatus is how a probe ended, in words.
func ProbeStatus(s calibrate.Status) Styled {
	switch s {
	case calibrate.Clean:
		return Green.Of("clean")
	case calibrate.Biased:
		return Red.Of("BIAS")
	}
	return Yellow.Of(strings.ReplaceAll(string(s), "_", " "))
}

// Probes writes each probe's count, with examples and advice where it found something.
func (p *Printer) Probes(all *calibrate.Probes) {
	p.Printf("probes of %s on run %s\n\n", strings.Join(all.Models, ", "), all.RunID)
	byStatus := map[calibrate.Status][]string{}
	for _, probe := range all.Probes {
		byStatus[probe.Status] = append(byStatus[probe.Status], probe.Name)
		p.Printf("%-15s  %s: %s\n", probe.Name, ProbeStatus(probe.Status), probe.Detail)
		for _, e := range probe.Examples {
			p.Printf("  %s, trial %d: %s\n    %s\n", e.CaseID, e.N, e.Rubric, e.Text)
		}
		if more := probe.Flipped - len(probe.Examples); more > 0 {
			p.Printf("  and %d more\n", more)
		}
		if probe.Advice != "" {
			p.Printf("  %s %s\n", Bold.Of("what to do:"), probe.Advice)
		}
	}
	p.Printf("\n")
	p.fact("noise", Plain.Of(Often(all.Changed, "changed its mind on", "identical questions asked twice")))
	p.fact("format", Plain.Of(Often(all.Broken, "broke the format in", "replies")))
	p.fact("cost", Plain.Of(spent(all.Spend)))
	notRun, undecided := "", "a probe lacks what it needs"
	if names := byStatus[calibrate.Lacking]; names != nil {
		notRun = "; not run: " + strings.Join(names, ", ")
	}
	if byStatus[calibrate.Erred] != nil || all.Unrepeated > 0 {
		undecided = "some verdicts are missing"
	}
	p.conclusion(all.Exit(), map[int]string{
		gate.Holds:     "no bias found by " + strings.Join(byStatus[calibrate.Clean], ", ") + notRun,
		gate.Fails:     "bias found by " + strings.Join(byStatus[calibrate.Biased], ", ") + notRun,
		gate.Undecided: undecided + notRun,
	})
}

// Often words how many times the judge did something.
func Often(c calibrate.Count, did, things string) string {
	if c.Of == 0 {
		return "not measured"
	}
	return fmt.Sprintf("%s %d of %d %s (%s)", did, c.Times, c.Of, things, plain.Percent(float64(c.Times)/float64(c.Of)))
}
