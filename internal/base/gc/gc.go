// Package gc sets the garbage collector's pace for very large suites.
package gc

import (
	"os"
	"runtime/debug"
)

// PaceFor collects sooner from now on, if there are that many cases and GOGC is not set. Cases
// stay to the end, and at its usual pace the collector lets the heap grow to twice their size.
func PaceFor(cases int) {
	const largeSuite, percent = 50_000, 60
	if cases >= largeSuite && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
