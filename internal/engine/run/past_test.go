package run

import (
	"testing"
	"time"

	"ocena"
)

func TestAReplayedTrialDoesNotSayHowSlowItsCaseIs(t *testing.T) {
	p := &past{latency: map[string]time.Duration{}}
	p.addOlder([]ocena.Result{{CaseID: "a", Latency: time.Millisecond, ModelCalls: ocena.ModelCallCount{Live: 1, Replayed: 1}}})
	p.addOlder([]ocena.Result{{CaseID: "a", Latency: time.Minute, ModelCalls: ocena.ModelCallCount{Live: 2}}})
	if p.latency["a"] != time.Minute {
		t.Errorf("the case is taken to need %v", p.latency["a"])
	}
}
