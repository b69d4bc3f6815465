package stats

import (
	"fmt"
	"testing"
)

func fourPlaces(e Estimate) string { return fmt.Sprintf("%.4f %.4f %.4f", e.Rate, e.Lo, e.Hi) }

func TestCorrectByClass(t *testing.T) {
	for want, in := range map[string][3]Observed{
		"0.8667 0.7982 0.9581": {{0.8, 1000}, {0.9, 100}, {0.85, 100}},
		"0.8333 0.6508 1.0000": {{0.8, 60}, {14.0 / 15, 15}, {13.0 / 15, 15}},
	} {
		if e, ok := CorrectByClass(in[0], in[1], in[2]); !ok || fourPlaces(e) != want {
			t.Errorf("%v gives %s, want %s", in, fourPlaces(e), want)
		}
	}
	if _, ok := CorrectByClass(Observed{0.8, 60}, Observed{0.6, 20}, Observed{0.4, 20}); ok {
		t.Error("a judge that is no better than chance was corrected for")
	}
}

func TestCorrectByVerdictNeedsLabelsOfEachVerdictGiven(t *testing.T) {
	e, ok := CorrectByVerdict(Observed{0.8, 1000}, Observed{0.9, 1000}, Observed{0.2, 1000})
	// By the delta method, 0.76 plus or minus 0.0234.
	if got := fmt.Sprintf("%.2f %.2f %.2f", e.Rate, e.Lo, e.Hi); !ok || got != "0.76 0.74 0.78" {
		t.Errorf("got %s", got)
	}
	if _, ok := CorrectByVerdict(Observed{0.8, 60}, Observed{1, 10}, Observed{}); ok {
		t.Error("failures were corrected without a label on one")
	}
	if e, ok := CorrectByVerdict(Observed{1, 60}, Observed{1, 10}, Observed{}); !ok || e.Rate != 1 || e.Hi != 1 || e.Lo > 0.85 {
		t.Errorf("ten labels on a run of passes give %s", fourPlaces(e))
	}
}

func TestClusteredCountsWhatGoesTogetherOnce(t *testing.T) {
	interval := func(each int) string {
		groups := make([]Share, 30)
		for i := range groups {
			for range each {
				groups[i].Add(i >= 3, 1)
			}
		}
		rate, lo, hi := Clustered(groups)
		return fourPlaces(Estimate{rate, lo, hi})
	}
	for _, each := range []int{1, 5} {
		if got, want := interval(each), "0.9000 0.7438 0.9654"; got != want {
			t.Errorf("27 of 30 groups of %d give %s, want %s", each, got, want)
		}
	}
}

func TestSignTest(t *testing.T) {
	if got := fmt.Sprintf("%.4f %.4f %.4f", SignTest(7, 0), SignTest(9, 2), SignTest(0, 3)); got != "0.0078 0.0327 1.0000" {
		t.Errorf("got %s", got)
	}
}
