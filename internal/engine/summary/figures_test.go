package summary

import (
	"math"
	"testing"

	"ocena"
	"ocena/internal/base/plain"
)

func TestRepeatsDoNotNarrowTheInterval(t *testing.T) {
	cases := []ocena.Case{{ID: "a", Repeat: 50}, {ID: "b", Repeat: 50}}
	var results []ocena.Result
	for n := 1; n <= 50; n++ {
		results = append(results, ocena.Result{CaseID: "a", N: n, Outcome: ocena.Pass}, ocena.Result{CaseID: "b", N: n, Outcome: ocena.Fail})
	}
	// Wilson's interval for one of two.
	if got := Of(cases, results).CI95; math.Abs(got[0]-0.0945) > 1e-4 || math.Abs(got[1]-0.9055) > 1e-4 {
		t.Errorf("got %v", got)
	}
}

func TestOnlyAllIsAHundredPercent(t *testing.T) {
	for rate, want := range map[float64]string{1: "100.0%", 0.99999: "99.9%", 0.5: "50.0%", 0.00001: "0.1%", 0: "0.0%"} {
		if got := plain.Percent(rate); got != want {
			t.Errorf("%g is shown as %s, want %s", rate, got, want)
		}
	}
}
