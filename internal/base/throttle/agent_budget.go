package throttle

import (
	"context"
	"sync"
)

// mostUnsettled bounds the agent's calls in flight under a budget.
const mostUnsettled = 1024

// AgentBudget guesses at the worst case of an agent's reply, which no price table
// gives: twice the dearest so far. A guess from few replies is a poor one, so
// the first call goes alone, and each reply earns one more call in flight.
type AgentBudget struct {
	Budget Budget
	// Usual is what a trial has cost before. It is reserved until a reply has shown today's cost.
	Usual float64

	once    sync.Once
	permits chan struct{}

	mu      sync.Mutex
	dearest float64
	seen    bool
}

// Reserve waits until the agent may be called. The caller settles once, with the reply's cost if it is known.
func (s *AgentBudget) Reserve(ctx context.Context) (settle func(cost *float64, answered bool), err error) {
	s.once.Do(func() {
		s.permits = make(chan struct{}, mostUnsettled)
		s.permit(1)
	})
	select {
	case <-s.permits:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release, err := s.Budget.Reserve(ctx, s.worst(s.Usual))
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
			earned = DefaultMax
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

func (s *AgentBudget) worst(usual float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.seen {
		return usual
	}
	return 2 * s.dearest
}

func (s *AgentBudget) note(usd float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dearest, s.seen = max(s.dearest, usd), true
}

func (s *AgentBudget) permit(calls int) {
	for range calls {
		select {
		case s.permits <- struct{}{}:
		default:
			return
		}
	}
}
