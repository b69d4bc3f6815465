package throttle

import "ocena/internal/base/stats"

const (
	// Under strain at least strainShare of calls go wrong, which a short outage at a
	// load long carried does not reach, and strainRatio times the share below that load.
	strainShare = 0.2
	strainRatio = 5
	// strainChance bounds the p-value of that. It is low because every load is tested, at every fault.
	strainChance = 0.001
)

// Tally counts calls by their load: how many were in flight as each was sent,
// itself included. The zero value is empty.
type Tally struct {
	byLoad []stats.Tally
}

// Add counts a call, as a good one unless Spoil is then called for it.
func (t *Tally) Add(load int) {
	for len(t.byLoad) <= load {
		t.byLoad = append(t.byLoad, stats.Tally{})
	}
	t.byLoad[load].Trials++
	t.byLoad[load].Passed++
}

// Spoil says that one of the calls that were added at this load went wrong.
func (t *Tally) Spoil(load int) { t.byLoad[load].Passed-- }

// Strain is a load from which on calls go wrong far more often than below it.
type Strain struct {
	Load        int
	Below, From stats.Tally
}

// Concurrency is safely below the strain. Calls overtake each other, so the
// load that an endpoint saw can be well under the one that was counted here.
func (s Strain) Concurrency() int { return max(s.Load/2, min(s.Load-1, Safe)) }

// Strain finds the load that best parts the good calls from the bad, by
// Fisher's exact test, unless chance could explain the difference.
func (t *Tally) Strain() (Strain, bool) {
	var all, below stats.Tally
	for _, calls := range t.byLoad {
		all = all.Add(calls)
	}
	var best Strain
	bestChance := strainChance
	for load, calls := range t.byLoad {
		from := stats.Tally{Passed: all.Passed - below.Passed, Trials: all.Trials - below.Trials}
		least := max(strainShare, strainRatio*badShare(below))
		if calls.Failed() > 0 && badShare(from) >= least {
			chance, _ := stats.Paired([]stats.Pair{{Before: below, After: from}})
			if chance < bestChance {
				best = Strain{Load: load, Below: below, From: from}
				bestChance = chance
			}
		}
		below = below.Add(calls)
	}
	return best, best.Load > 0
}

func badShare(calls stats.Tally) float64 {
	return float64(calls.Failed()) / float64(max(calls.Trials, 1))
}
