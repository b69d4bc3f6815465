package run

import (
	"testing"

	"ocena/internal/base/throttle"
	"ocena/internal/engine/models"
)

func TestOnlyAStrainedAgentIsEasedOffForConfirmations(t *testing.T) {
	for known, want := range map[int]int{0: 32, 16: 4, 2: 2} {
		limiter := throttle.New(throttle.Options{Concurrency: 32})
		endpoint := &models.Endpoint{Limiter: limiter, Known: throttle.Load{Max: known}}
		(&agentLoad{Endpoint: endpoint, watch: &strainWatch{}}).easeOff()
		if got := limiter.Concurrency(); got != want {
			t.Errorf("with a known limit of %d: concurrency %d, want %d", known, got, want)
		}
	}
}
