// Package gate holds every rule that turns a run into an exit code. It returns
// findings as data, and package report puts them into words.
package gate

import (
	"encoding/json"
	"slices"

	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// The exit codes that a gate can give.
const (
	// Holds even with every error counted as a failure.
	Holds = 0
	// Fails even if every error had been a pass.
	Fails = 1
	// Undecided means not measured: it turns on errors, or on a judge that
	// cannot be trusted.
	Undecided = 3
	// Interrupted is a run that Ctrl-C ended.
	Interrupted = 130
)

// Worst lets an interruption outweigh a failure, and a failure an undecided gate.
func Worst(exits ...int) int {
	for _, exit := range []int{Interrupted, Fails, Undecided, Holds} {
		if slices.Contains(exits, exit) {
			return exit
		}
	}
	return Undecided
}

// Gate is what a run is held to. With the zero value every trial must pass.
type Gate struct {
	// MinPassRate, in percent, and Baseline each replace that.
	MinPassRate *float64
	Baseline    *Baseline
	// Recorded means that there is no agent to try again.
	Recorded bool
}

// Evidence is all that the gate goes by.
type Evidence struct {
	Run     *store.Run
	Summary *summary.Summary
	// Trust is nil unless a judge decided some trial.
	Trust *Trust
	// Stop is why the run ended early, if it did.
	Stop *Finding
}

// Decision is the exit code, and why.
type Decision struct {
	Exit int `json:"exit"`
	// Findings are those that decide.
	Findings []Finding `json:"findings"`
	// Comparison is nil without a baseline.
	Comparison *Comparison `json:"comparison,omitempty"`
	Trust      *Trust      `json:"trust,omitempty"`
}

// Decide applies every rule.
func (g *Gate) Decide(e Evidence) *Decision {
	d := &Decision{Trust: e.Trust}
	if g.Baseline != nil {
		d.Comparison = g.assess(e.Summary).comparison(e.Run)
	}
	d.Exit, d.Findings = deciding(g.trusted(e))
	if e.Stop != nil {
		d.stop(*e.Stop)
	}
	return d
}

func (g *Gate) findings(s *summary.Summary) []Finding {
	findings := g.rules(s)
	if g.Baseline != nil {
		findings = append(findings, g.assess(s).findings()...)
		findings = append(findings, knownFailureErrors(s)...)
	}
	return findings
}

// stop amends the decision on a run that ended early, which can fail but never hold.
func (d *Decision) stop(why Finding) {
	if d.Exit != Fails || why.Kind == StoppedByUser {
		d.Exit, d.Findings = Undecided, nil
	}
	switch why.Kind {
	case StoppedByUser:
		d.Exit = Interrupted
	case StoppedForBudget:
		d.Exit = Undecided
	}
	why.Exit = d.Exit
	d.Findings = append(d.Findings, why)
}

// Stored is the decision as a run keeps it.
func (d *Decision) Stored() *store.Decision {
	data, _ := json.Marshal(d) // its numbers are finite
	return &store.Decision{Exit: d.Exit, Data: data}
}

// Recorded reads a run's decision back. It has no findings if the run has not
// ended, or is of format 1, which kept only their words.
func Recorded(run *store.Run) (*Decision, error) {
	d := new(Decision)
	if run.Gate == nil {
		return d, nil
	}
	d.Exit = run.Gate.Exit
	if run.Gate.Data != nil {
		return d, json.Unmarshal(run.Gate.Data, d)
	}
	for _, note := range run.Notes {
		if note.Topic == "baseline" && note.Data != nil {
			return d, json.Unmarshal(note.Data, &d.Comparison)
		}
	}
	return d, nil
}
