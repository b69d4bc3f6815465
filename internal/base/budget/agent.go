package budget

import (
	"context"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Agent guesses at the worst case of an agent's reply, which no price table
// gives: twice the dearest so far. A guess from few replies is a poor one, so
// the first call goes alone, and each reply earns one more call in flight.
type Agent struct {
	budget *Budget
	usual  float64
	turn   *semaphore.Weighted

	replies atomic.Int64
	// unmetered is set by a reply that states no cost.
	unmetered atomic.Bool
}

// ForAgent charges an agent's replies to the budget. Usual is what a trial has
// cost before, and is reserved until a reply has shown today's cost.
func (b *Budget) ForAgent(usual float64) *Agent {
	return &Agent{budget: b, usual: usual, turn: semaphore.NewWeighted(1)}
}

// Reserve waits until the agent may be called. The caller settles once, with
// the reply's cost if it is known.
func (g *Agent) Reserve(ctx context.Context) (settle func(cost *float64, answered bool), err error) {
	key := g.budget.newKey(agentCall)
	err = g.budget.await(ctx, g.turn, func(a *Account) (bool, error) { return g.reserve(a, key) })
	if err != nil {
		return nil, err
	}
	return func(cost *float64, answered bool) { g.settle(key, cost, answered) }, nil
}

func (g *Agent) reserve(a *Account, key string) (bool, error) {
	if _, held := a.Reserved[key]; held {
		return true, nil
	}
	if a.Dearest == nil {
		if a.calls("#"+agentCall+"#") > 0 {
			return false, nil
		}
		return a.reserve(key, g.usual)
	}
	own := a.calls(g.budget.holder + "#" + agentCall + "#")
	if own > int(g.replies.Load()) && !g.unmetered.Load() {
		return false, nil
	}
	return a.reserve(key, 2**a.Dearest)
}

func (g *Agent) settle(key string, cost *float64, answered bool) {
	spent := 0.0
	if cost != nil {
		spent = max(*cost, 0)
	}
	if answered {
		g.replies.Add(1)
	}
	if answered && cost == nil {
		g.unmetered.Store(true)
	}
	g.budget.update(func(a *Account) {
		a.settle(key, spent)
		if answered && (a.Dearest == nil || spent > *a.Dearest) {
			a.Dearest = &spent
		}
	})
}

// calls counts the reservations whose keys hold part.
func (a *Account) calls(part string) int {
	n := 0
	for key := range a.Reserved {
		if strings.Contains(key, part) {
			n++
		}
	}
	return n
}
