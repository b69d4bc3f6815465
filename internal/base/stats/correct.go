package stats

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Observed is a rate, and the number of observations behind it.
type Observed struct {
	Rate float64 `json:"rate"`
	N    float64 `json:"n"`
}

// Observed is the share at its effective size.
func (s Share) Observed() Observed { return Observed{s.Rate(), s.Size()} }

// Estimate is a rate with its 95% interval.
type Estimate struct{ Rate, Lo, Hi float64 }

func estimate(rate, lo, hi float64) Estimate {
	clip := func(p float64) float64 { return min(max(p, 0), 1) }
	return Estimate{clip(rate), clip(min(lo, rate)), clip(max(hi, rate))}
}

// CorrectByClass corrects the share that a judge passed, from labels that were
// collected by their true class (Rogan and Gladen; the interval is that of Lee
// et al. 2025). There is no estimate for a judge that is no better than chance.
func CorrectByClass(passed, tpr, tnr Observed) (_ Estimate, ok bool) {
	const zz = z95 * z95
	smooth := func(o Observed, prior float64) (rate, variance float64) {
		rate = (o.N*o.Rate + prior/2) / (o.N + prior)
		return rate, rate * (1 - rate) / (o.N + prior)
	}
	p, vp := smooth(passed, zz)
	q1, v1 := smooth(tpr, 2)
	q0, v0 := smooth(tnr, 2)
	if tpr.Rate+tnr.Rate <= 1 || q0+q1 <= 1 {
		return Estimate{}, false
	}
	t := (p + q0 - 1) / (q0 + q1 - 1)
	centre := t + 2*zz*(t*v1-(1-t)*v0)
	half := z95 * math.Sqrt(vp+(1-t)*(1-t)*v0+t*t*v1) / (q0 + q1 - 1)
	return estimate((passed.Rate+tnr.Rate-1)/(tpr.Rate+tnr.Rate-1), centre-half, centre+half), true
}

// CorrectByVerdict corrects the share that a judge passed, from labels that were
// drawn by the judge's verdict: how often a person passes what it passed, and
// what it failed. There is no estimate if a verdict that it gave has no labels.
func CorrectByVerdict(passed, ofPassed, ofFailed Observed) (_ Estimate, ok bool) {
	if (passed.Rate > 0 && ofPassed.N == 0) || (passed.Rate < 1 && ofFailed.N == 0) {
		return Estimate{}, false
	}
	source := rand.NewPCG(1, 1) // fixed, so that the same rows give the same interval
	draw := func(o Observed) float64 {
		return distuv.Beta{Alpha: o.N*o.Rate + 0.5, Beta: o.N*(1-o.Rate) + 0.5, Src: source}.Rand()
	}
	mix := func(p, a, b float64) float64 { return p*a + (1-p)*b }
	draws := make([]float64, 4000)
	for i := range draws {
		draws[i] = mix(draw(passed), draw(ofPassed), draw(ofFailed))
	}
	slices.Sort(draws)
	tail := len(draws) / 40
	return estimate(mix(passed.Rate, ofPassed.Rate, ofFailed.Rate), draws[tail], draws[len(draws)-1-tail]), true
}

// Within is the rate of a whole suite of n cases, where e is that of a part, and
// the rest is known: passed and failed are its shares of the whole.
func (e Estimate) Within(passed, failed float64, n int) Estimate {
	part := 1 - passed - failed
	rate := passed + part*e.Rate
	// Which part a case falls in is a matter of chance too.
	between := passed*(1-rate)*(1-rate) + failed*rate*rate + part*(e.Rate-rate)*(e.Rate-rate)
	noise := z95 * math.Sqrt(max(0, between)/float64(n))
	return estimate(rate, rate-math.Hypot(part*(e.Rate-e.Lo), noise), rate+math.Hypot(part*(e.Hi-e.Rate), noise))
}

// SignTest is the chance of at least so many wins from a fair coin.
func SignTest(wins, losses int) float64 {
	if wins == 0 {
		return 1
	}
	return distuv.Binomial{N: float64(wins + losses), P: 0.5}.CDF(float64(losses))
}
