//go:build unix

package main

import (
	"strings"
	"testing"
)

// A collection is what a new library is likeliest to add to start-up.
func TestStartingCollectsNoGarbage(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	if said := m.start("GOGC= GODEBUG=gctrace=1,gcstoptheworld=1 --version").exits(0).text(); strings.Contains(said, "gc 1 @") {
		t.Error(said)
	}
	m.start("GOGC=100 GODEBUG=gctrace=1,gcstoptheworld=1 --version").exits(0, "gc 1 @")
}
