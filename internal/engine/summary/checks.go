package summary

import (
	"context"
	"maps"

	"ocena"
	"ocena/internal/parts/check"
	"ocena/internal/parts/store"
)

// checkTally gathers verdicts, which come by case and trial, into a rate for each check.
type checkTally struct {
	rates map[string]*Rate
	at    store.Key
	// ofTrial and ofCase are what is known so far of the trial and the case at hand.
	ofTrial map[string]ocena.Outcome
	ofCase  map[string]Counts
}

// readChecks counts, for each check, the counted trials in which it gave a verdict.
func (r *Run) readChecks(ctx context.Context) error {
	t := checkTally{rates: map[string]*Rate{}, ofTrial: map[string]ocena.Outcome{}, ofCase: map[string]Counts{}}
	uncounted := map[store.Key]bool{}
	for i := range r.Summary.Cases {
		for _, result := range r.Summary.Cases[i].Extra {
			uncounted[store.Key{CaseID: result.CaseID, N: result.N}] = true
		}
	}
	err := r.Store().EachCheckOutcome(ctx, r.Run, func(o store.CheckOutcome) {
		if !uncounted[o.Key] {
			t.add(o)
		}
	})
	t.moveTo(store.Key{})
	// What has only errors has no rate. A score with no minimum is such.
	maps.DeleteFunc(t.rates, func(_ string, rate *Rate) bool { return rate.Passed+rate.Failed == 0 })
	for _, rate := range t.rates {
		rate.finish()
	}
	r.Summary.ByCheck = t.rates
	return err
}

// add lets a failure stand over an error, and an error over a pass, as in a trial.
func (t *checkTally) add(o store.CheckOutcome) {
	if o.Key != t.at {
		t.moveTo(o.Key)
	}
	key := check.KeyOf(o.Criterion)
	if before, seen := t.ofTrial[key]; !seen || before == ocena.Pass || o.Outcome == ocena.Fail {
		t.ofTrial[key] = o.Outcome
	}
}

func (t *checkTally) moveTo(next store.Key) {
	for key, outcome := range t.ofTrial {
		counts := t.ofCase[key]
		counts.add(outcome)
		t.ofCase[key] = counts
	}
	clear(t.ofTrial)
	if next.CaseID != t.at.CaseID {
		for key, counts := range t.ofCase {
			if t.rates[key] == nil {
				t.rates[key] = &Rate{}
			}
			t.rates[key].addCase(counts)
		}
		clear(t.ofCase)
	}
	t.at = next
}
