package report

import (
	"fmt"
	"strings"
	"time"

	"ocena"
	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// When is a run's start, which is also how its id begins.
func When(run *store.Run) string { return run.StartedAt.UTC().Format(time.RFC3339) }

// Commit is a run's short commit hash, marked if there were uncommitted changes.
func Commit(run *store.Run) string {
	if run.Kind == store.KindScan {
		return store.Traffic
	}
	sha := git.Short(run.GitSHA)
	if run.GitDirty {
		sha += "+dirty"
	}
	return sha
}

// Score is "58/60 pass (96.7%)".
func Score(s *summary.Summary) string {
	return fmt.Sprintf("%d/%d pass (%s)", s.Passed, s.Tried(), plain.Percent(s.PassRate))
}

// Interval is "88.6% to 99.1%".
func Interval(bounds [2]float64) string {
	return plain.Percent(bounds[0]) + " to " + plain.Percent(bounds[1])
}

// Why says who decided a trial, and on what ground.
func Why(r *ocena.Result) string {
	by := "judge(" + r.GradedBy + ")"
	switch {
	case r.Outcome == ocena.Error && len(r.Causes) > 0:
		by = strings.Join(r.Causes, ", ")
	case r.GradedBy == ocena.ByChecks, r.GradedBy == ocena.ByError:
		by = r.GradedBy
	}
	if r.Reason == "" {
		return by
	}
	return by + ": " + r.Reason
}

// Layers lists failures by layer, cheapest first: "text 2, judge 1".
func Layers(s *summary.Summary) string {
	var parts []string
	for _, layer := range []ocena.Layer{ocena.LayerText, ocena.LayerTools, ocena.LayerState, ocena.LayerBudget, ocena.LayerCustom, ocena.LayerJudge} {
		if n := s.ByLayer[layer]; n > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", layer, n))
		}
	}
	return strings.Join(parts, ", ")
}

// Gate is the gate's state in one word.
func Gate(run *store.Run) Styled {
	switch {
	case run.Gate == nil && run.Finished():
		return Dim.Of("-")
	case run.Gate == nil, run.Gate.Exit == gate.Interrupted:
		return Yellow.Of("unfinished")
	case run.Gate.Exit == gate.Holds:
		return Green.Of("holds")
	case run.Gate.Exit == gate.Fails:
		return Red.Of("fails")
	}
	return Yellow.Of("undecided")
}

// Mark is an outcome in capitals.
func Mark(outcome ocena.Outcome) Styled {
	switch outcome {
	case ocena.Pass:
		return Green.Of("PASS")
	case ocena.Fail:
		return Red.Of("FAIL")
	case ocena.Skipped:
		return Dim.Of("SKIP")
	case ocena.Pending:
		return Dim.Of("PENDING")
	}
	return Yellow.Of("ERROR")
}

// Time is a duration with about three digits.
func Time(d time.Duration) string {
	unit := time.Microsecond
	for unit < time.Second && d >= 1000*unit {
		unit *= 10
	}
	return d.Round(unit).String()
}

// pValue gives a bound for a chance too small to read, which arithmetic may have rounded to 0.
func pValue(p float64) string {
	if p < 0.0001 {
		return "p < 0.0001"
	}
	return fmt.Sprintf("p = %.2g", p)
}
