// Package stats says how far a measured rate can be trusted. Its unit is the
// case: trials of one case are never counted as independent.
package stats

import "math"

// z95 is the normal quantile of a two-sided 95% interval.
const z95 = 1.959963984540054

// Wilson is the 95% score interval of a rate over n cases. The rate may be a
// mean of fractions. With no cases nothing is known, so it is 0 to 1.
func Wilson(rate float64, n int) (lo, hi float64) { return wilson(rate, float64(n)) }

func wilson(rate, n float64) (lo, hi float64) {
	if n <= 0 {
		return 0, 1
	}
	rate = min(max(rate, 0), 1) // a sum of fractions can overshoot by rounding
	weight := z95 * z95 / n
	// One end is the mirror of the other, which makes both exact at 0 and 1.
	lower := func(p float64) float64 {
		return p * p / (p + weight/2 + math.Sqrt(weight*p*(1-p)+weight*weight/4))
	}
	return lower(rate), 1 - lower(1-rate)
}

// PassHatK is the chance that k tries of one case all pass, estimated without
// bias as C(passes, k) / C(trials, k). It is 0 where k exceeds trials, so
// callers leave such cases out.
func PassHatK(passes, trials, k int) float64 {
	if k > passes || k > trials {
		return 0
	}
	// The ratio also equals C(trials-k, failures) / C(trials, failures), so the
	// product can run over whichever of k and failures is smaller.
	failures := trials - passes
	chance := 1.0
	for i := range min(k, failures) {
		chance *= float64(trials-max(k, failures)-i) / float64(trials-i)
	}
	return chance
}
