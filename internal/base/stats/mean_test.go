package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAMeanOfZerosAndOnesHasWilsonsInterval(t *testing.T) {
	for _, r := range [][2]int{{0, 1}, {1, 1}, {0, 5}, {60, 60}, {51, 60}} {
		var m Mean
		for i := range r[1] {
			m.Add(float64(min(1, max(0, r[0]-i))))
		}
		lo, hi := m.Interval()
		wantLo, wantHi := Wilson(float64(r[0])/float64(r[1]), r[1])
		if lo != wantLo || hi != wantHi {
			t.Errorf("%d of %d: got %v to %v, want %v to %v", r[0], r[1], lo, hi, wantLo, wantHi)
		}
	}
}

func TestAMeansIntervalCoversTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rarely := func(chance, rare, usual float64) func() float64 {
		return func() float64 {
			if random.Float64() < chance {
				return rare
			}
			return usual
		}
	}
	for name, r := range map[string]struct {
		draw func() float64
		mean float64
	}{
		"uniform":          {random.Float64, 0.5},
		"skewed":           {func() float64 { return math.Pow(random.Float64(), 9) }, 0.1},
		"thirds":           {func() float64 { return float64(random.IntN(4)) / 3 }, 0.5},
		"a rare collapse":  {rarely(0.02, 0, 0.9), 0.882},
		"a common one":     {rarely(0.2, 0, 0.9), 0.72},
		"nearly all ones":  {rarely(0.05, 0.5, 1), 0.975},
		"a rare full mark": {rarely(0.1, 1, 0.2), 0.28},
	} {
		for _, n := range []int{5, 20, 100} {
			const runs = 2000
			covered := 0
			for range runs {
				var m Mean
				for range n {
					m.Add(r.draw())
				}
				if lo, hi := m.Interval(); lo <= r.mean && r.mean <= hi {
					covered++
				}
			}
			t.Logf("%s, %d cases: %d of %d", name, n, covered, runs)
			if covered < 0.93*runs {
				t.Errorf("%s, %d cases: covered in %d of %d runs", name, n, covered, runs)
			}
		}
	}
}

func TestCloseValuesGiveANarrowerInterval(t *testing.T) {
	var m Mean
	for i := range 100 {
		m.Add(0.4 + 0.2*float64(i%2))
	}
	if lo, hi := m.Interval(); lo < 0.47 || lo > 0.48 || hi < 0.52 || hi > 0.53 {
		t.Errorf("got %v to %v, where the normal interval is 0.48 to 0.52", lo, hi)
	}
}
