package runner

import (
	"context"
	"sync"

	"ocena/internal/base/throttle"
)

// mostUnsettled bounds the agent's calls in flight under a budget.
const mostUnsettled = 1024

// spend guesses at the worst case of an agent's reply, which no price table
// gives: twice the dearest so far. A guess from few replies is a poor one, so
// the first call goes alone, and each reply earns one more call in flight.
type spend struct {
	once    sync.Once
	permits chan struct{}

	mu      sync.Mutex
	dearest float64
	seen    bool
}

func (s *spend) reserve(ctx context.Context, budget throttle.Budget, usual float64) (settle func(cost *float64, answered bool), err error) {
	s.once.Do(func() {
		s.permits = make(chan struct{}, mostUnsettled)
		s.permit(1)
	})
	select {
	case <-s.permits:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release, err := budget.Reserve(ctx, s.worst(usual))
	if err != nil {
		s.permit(1)
		return nil, err
	}
	return func(cost *float64, answered bool) {
		spent, earned := 0.0, 0
		if cost != nil {
			spent = max(*cost, 0)
		}
		switch {
		case answered && cost == nil: // this agent's spending cannot be seen
			earned = throttle.DefaultMax
		case answered:
			earned = 1
		}
		if answered {
			s.note(spent)
		}
		release(spent)
		s.permit(1 + earned)
	}, nil
}

func (s *spend) worst(usual float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.seen {
		return usual
	}
	return 2 * s.dearest
}

func (s *spend) note(usd float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dearest, s.seen = max(s.dearest, usd), true
}

func (s *spend) permit(calls int) {
	for range calls {
		select {
		case s.permits <- struct{}{}:
		default:
			return
		}
	}
}
