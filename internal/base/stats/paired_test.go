package stats

import (
	"math"
	"slices"
	"testing"
)

func flips(broke, fixed, same int) []Pair {
	pass, fail := Tally{1, 1}, Tally{0, 1}
	return slices.Concat(slices.Repeat([]Pair{{pass, fail, 0}}, broke), slices.Repeat([]Pair{{fail, pass, 0}}, fixed), slices.Repeat([]Pair{{pass, pass, 0}}, same))
}

func TestPaired(t *testing.T) {
	for name, c := range map[string]struct {
		pairs []Pair
		p     float64
	}{
		"5 broke":            {flips(5, 0, 55), 0.0625},
		"7 broke":            {flips(7, 0, 53), 0.0156},
		"9 broke, 2 fixed":   {flips(9, 2, 49), 0.0654},
		"nothing":            {flips(0, 0, 9), 1},
		"Fisher's tea":       {[]Pair{{Tally{3, 4}, Tally{1, 4}, 0}}, 2 * 17.0 / 70},
		"two strata":         {[]Pair{{Tally{3, 3}, Tally{0, 3}, 0}, {Tally{3, 3}, Tally{2, 3}, 0}}, 2 * 1.0 / 20 / 2},
		"a weight":           {[]Pair{{Tally{3, 3}, Tally{0, 1}, 3}, {Tally{0, 1}, Tally{1, 1}, 1}}, 2 * 0.25},
		"the last exact sum": {flips(5100, 4900, 0), 0.0466},
		"the normal curve":   {flips(5100, 4901, 0), 0.0477},
	} {
		if p := TwoSided(Paired(c.pairs)); math.Abs(p-c.p) > 0.00005 {
			t.Errorf("%s: p = %.5f, want %.4f", name, p, c.p)
		}
	}
}

func TestDetectableAgreesWithTheTest(t *testing.T) {
	if got := Detectable(flips(0, 0, 60)); got != 6 {
		t.Errorf("with no noise: %d, want 6, the fewest flips with p below 0.05", got)
	}
	if quiet, noisy := Detectable(flips(1, 1, 58)), Detectable(flips(8, 8, 44)); quiet >= noisy {
		t.Errorf("noise must raise it: %d, then %d", quiet, noisy)
	}
}

func TestSurprise(t *testing.T) {
	for _, c := range []struct {
		before, now Tally
		want        float64
	}{{Tally{1, 1}, Tally{0, 1}, 1.0 / 3}, {Tally{10, 10}, Tally{0, 4}, 1.0 / 1365}, {Tally{}, Tally{2, 9}, 0.3}, {Tally{2, 3}, Tally{5, 5}, 1}} {
		if got := Surprise(c.before, c.now); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%v then %v: %g, want %g", c.before, c.now, got, c.want)
		}
	}
}
