// Package gc sets the garbage collector's pace for very large suites.
package gc

import "runtime/debug"

// PaceFor collects sooner while so many cases are held. They stay to the end, and
// at its usual pace the collector lets the heap grow to twice their size.
func PaceFor(cases int) (restore func()) {
	const largeSuite, percent = 50_000, 60
	if cases < largeSuite {
		return func() {}
	}
	usual := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(usual) }
}
