package stats

import (
	"math"
	"math/big"
	"testing"
)

func TestWilson(t *testing.T) {
	for _, c := range []struct {
		passed float64
		n      int
		lo, hi float64
	}{
		{58, 60, 0.8864, 0.9908},
		{51, 60, 0.7389, 0.9190},
		{60, 60, 0.9398, 1},
		{0, 60, 0, 0.0602},
		{27, 30, 0.7438, 0.9654},
		{0.5, 1, 0.0546, 0.9454},
	} {
		lo, hi := Wilson(c.passed/float64(c.n), c.n)
		if math.Abs(lo-c.lo) > 5e-5 || math.Abs(hi-c.hi) > 5e-5 {
			t.Errorf("%v of %d: got %.4f to %.4f, want %v to %v", c.passed, c.n, lo, hi, c.lo, c.hi)
		}
	}
}

func TestWilsonEndsAreExact(t *testing.T) {
	for n := range 500 {
		lo, _ := Wilson(0, n)
		_, hi := Wilson(math.Nextafter(1, 2), n)
		if lo != 0 || hi != 1 {
			t.Fatalf("n = %d: got %v and %v", n, lo, hi)
		}
	}
}

func TestPassHatKIsTheRatioOfBinomials(t *testing.T) {
	check := func(passes, trials, k int) {
		ways := func(n int) *big.Int { return new(big.Int).Binomial(int64(n), int64(k)) }
		want, _ := new(big.Rat).SetFrac(ways(passes), ways(trials)).Float64()
		if got := PassHatK(passes, trials, k); math.Abs(got-want) > want*1e-12 {
			t.Errorf("PassHatK(%d, %d, %d) = %v, want %v", passes, trials, k, got, want)
		}
	}
	for trials := 1; trials <= 12; trials++ {
		for passes := range trials + 1 {
			for k := 1; k <= trials; k++ {
				check(passes, trials, k)
			}
		}
	}
	check(999_000, 1_000_000, 2000)
	if got := PassHatK(3, 3, 4); got != 0 {
		t.Errorf("k over trials gives %v", got)
	}
}
