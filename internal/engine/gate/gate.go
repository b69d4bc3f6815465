// Package gate turns a run into an exit code.
package gate

import (
	"fmt"

	"ocena/internal/base/plain"
	"ocena/internal/engine/summary"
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

// rounding keeps a rate that is exactly on the bar from falling below it.
const rounding = 1e-9

// Finding is one condition of the gate, and how it stands.
type Finding struct {
	Exit int
	Text string
}

// Decide combines findings: one that fails decides, then one that is undecided.
// The reasons are those of the findings that decide.
func Decide(findings []Finding) (exit int, reasons []string) {
	for _, exit := range []int{Fails, Undecided, Holds} {
		for _, f := range findings {
			if f.Exit == exit {
				reasons = append(reasons, f.Text)
			}
		}
		if reasons != nil {
			return exit, reasons
		}
	}
	return Undecided, []string{"nothing was measured"}
}

// Rules are the conditions that need only the run itself.
type Rules struct {
	// MinPassRate, in percent, replaces the default that every trial passes.
	MinPassRate *float64
	// Baseline says that a regression gate replaces that default.
	Baseline bool
}

// Check applies the rules.
func (r Rules) Check(s *summary.Summary) []Finding {
	if s.Tried() == 0 {
		return []Finding{{Undecided, "every case was skipped, so nothing was measured"}}
	}
	findings := mustPass(s)
	switch {
	case r.MinPassRate != nil:
		findings = append(findings, minPassRate(s, *r.MinPassRate))
	case !r.Baseline:
		findings = append(findings, everyTrial(s))
	}
	if n := s.Ladder.Unaudited; n > 0 {
		findings = append(findings, Finding{Undecided,
			fmt.Sprintf("the strict judge gave no verdict on %d of the passes drawn for the audit, so the cheap judge is unchecked", n)})
	}
	return findings
}

func everyTrial(s *summary.Summary) Finding {
	var failed, excused int
	for i := range s.Cases {
		if c := &s.Cases[i]; c.Failed > 0 && c.KnownFailure != "" {
			excused++
		} else if c.Failed > 0 {
			failed++
		}
	}
	switch {
	case failed > 0:
		return Finding{Fails, plain.Count(failed, "case") + " failed"}
	case s.Errors > 0:
		return Finding{Undecided, plain.Count(s.Errors, "trial") + " could not be measured"}
	case excused > 0:
		return Finding{Holds, "every trial passed, apart from " + plain.Count(excused, "known failure")}
	}
	return Finding{Holds, "every trial passed"}
}

func mustPass(s *summary.Summary) []Finding {
	var failed, unmeasured []string
	for i := range s.Cases {
		if c := &s.Cases[i]; c.MustPass && c.Failed > 0 {
			failed = append(failed, c.ID)
		} else if c.MustPass && c.Errors > 0 {
			unmeasured = append(unmeasured, c.ID)
		}
	}
	var findings []Finding
	if failed != nil {
		findings = append(findings, Finding{Fails, "must_pass failed: " + plain.List(failed)})
	}
	if unmeasured != nil {
		findings = append(findings, Finding{Undecided, "must_pass could not be measured: " + plain.List(unmeasured)})
	}
	return findings
}

// minPassRate takes the rate twice: with every error a failure, and with every
// error a pass. A known failure is in neither, but its errors are not excused.
func minPassRate(s *summary.Summary, percent float64) Finding {
	var worst, best float64
	var cases, unexcused int
	for i := range s.Cases {
		switch c := &s.Cases[i]; {
		case c.Tried() == 0:
		case c.KnownFailure == "":
			cases++
			worst += c.Rate()
			best += float64(c.Passed+c.Errors) / float64(c.Tried())
		case c.Errors > 0:
			unexcused++
		}
	}
	if cases == 0 {
		return Finding{Undecided, "every case is a known failure, so there is no pass rate to hold to the minimum"}
	}
	worst, best = worst/float64(cases+unexcused), best/float64(cases)
	switch bar := percent/100 - rounding; {
	case best < bar:
		return Finding{Fails, fmt.Sprintf("the pass rate, %s, is below %g%%", plain.Percent(worst), percent)}
	case worst < bar:
		return Finding{Undecided, fmt.Sprintf("errors leave the pass rate between %s and %s, and it must reach %g%%",
			plain.Percent(worst), plain.Percent(best), percent)}
	}
	return Finding{Holds, fmt.Sprintf("the pass rate, %s, reaches %g%%", plain.Percent(worst), percent)}
}
