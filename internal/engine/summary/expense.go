package summary

import (
	"slices"
	"time"

	"ocena"
)

// Expense is the money and time that an agent takes for one trial, over the trials that passed or failed.
type Expense struct {
	Trials int `json:"trials"`
	// Cost and Tokens are means in which each case weighs the same, so that repeats do not move them.
	// A replayed call counts at its live price.
	Cost   ocena.Cost `json:"cost"`
	Tokens float64    `json:"tokens"`
	// Median and P95 are 0 where no trial was timed. A replayed trial's time is not the agent's, and is left out.
	Median   time.Duration `json:"median_latency_ns,omitempty"`
	P95      time.Duration `json:"p95_latency_ns,omitempty"`
	Replayed int           `json:"replayed_trials,omitempty"`
}

// Expense is that of the cases that are wanted, or of all if wanted is nil.
func (s *Summary) Expense(wanted func(*Case) bool) Expense {
	var e Expense
	var latencies []time.Duration
	cases := 0
	for i := range s.Cases {
		c := &s.Cases[i]
		measured := c.Passed + c.Failed
		if measured == 0 || (wanted != nil && !wanted(c)) {
			continue
		}
		cases++
		e.Trials += measured
		for j := range c.Counted {
			r := &c.Counted[j]
			if r.Outcome != ocena.Pass && r.Outcome != ocena.Fail {
				continue
			}
			cost := liveCost(r)
			cost.USD /= float64(measured)
			e.Cost = e.Cost.Add(cost)
			e.Tokens += float64(r.Tokens) / float64(measured)
			if r.ModelCalls.Replayed > 0 {
				e.Replayed++
			} else if r.Latency > 0 {
				latencies = append(latencies, r.Latency)
			}
		}
	}
	if cases == 0 {
		return Expense{Cost: ocena.Cost{Unknown: true}}
	}
	e.Cost.USD /= float64(cases)
	e.Tokens /= float64(cases)
	slices.Sort(latencies)
	if n := len(latencies); n > 0 {
		e.Median = (latencies[(n-1)/2] + latencies[n/2]) / 2
		e.P95 = latencies[(95*n+99)/100-1] // the nearest rank
	}
	return e
}

// liveCost is what the trial would have cost with nothing replayed. Calls that saved nothing had no price.
func liveCost(r *ocena.Result) ocena.Cost {
	calls := r.ModelCalls
	return r.AgentCost.Add(ocena.Cost{USD: calls.Saved, Unknown: calls.Replayed > 0 && calls.Saved == 0})
}
