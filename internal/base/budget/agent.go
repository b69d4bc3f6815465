package budget

import (
	"context"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// agentCalls is how many of the agent's calls may be in flight. No reservation
// foresees replies that turn dear, so this is what bounds the overshoot.
const agentCalls = 4

// Agent guesses at the worst case of an agent's reply, which no price table
// gives: twice the dearest so far. The first call goes alone, and then four at
// once, in all processes together.
type Agent struct {
	budget *Budget
	usual  float64
	pinned bool
	turn   *semaphore.Weighted

	// This process has seen replies with a cost, and answers without.
	priced, unpriced atomic.Int64
}

// ForAgent charges an agent's replies to the budget. Usual is what a trial has
// cost before, and is reserved until a reply has shown today's cost. Where the
// concurrency is pinned, each reply earns one more call in flight instead.
func (b *Budget) ForAgent(usual float64, pinned bool) *Agent {
	return &Agent{budget: b, usual: usual, pinned: pinned, turn: semaphore.NewWeighted(1)}
}

// Reserve waits until the agent may be called. The caller settles once, with
// the reply's cost if it is known, even where the reply is an error.
func (g *Agent) Reserve(ctx context.Context) (settle func(cost *float64, answered bool), err error) {
	keys := agentKeys{bounded: g.budget.newKey(agentCall), free: g.budget.newKey(freeCall)}
	err = g.budget.await(ctx, g.turn, func(a *Account) (bool, error) { return g.reserve(a, keys) })
	if err != nil {
		return nil, err
	}
	return func(cost *float64, answered bool) { g.settle(keys, cost, answered) }, nil
}

// agentKeys name one call, whose kind is known only once it may go.
type agentKeys struct{ bounded, free string }

func (g *Agent) reserve(a *Account, keys agentKeys) (bool, error) {
	if a.holds(keys.bounded) || a.holds(keys.free) {
		return true, nil
	}
	inFlight := a.calls("#" + agentCall + "#")
	if a.Dearest == nil {
		if inFlight > 0 {
			return false, nil
		}
		return a.reserve(keys.bounded, g.usual)
	}
	priced := int(g.priced.Load())
	if priced == 0 && g.unpriced.Load() > 0 && *a.Dearest == 0 { // this agent's spending cannot be seen
		return a.reserve(keys.free, 0)
	}
	full := inFlight >= agentCalls
	if g.pinned {
		full = a.calls(g.budget.holder+"#"+agentCall+"#") > priced+int(g.unpriced.Load())
	}
	if full {
		return false, nil
	}
	return a.reserve(keys.bounded, 2**a.Dearest)
}

func (g *Agent) settle(keys agentKeys, cost *float64, answered bool) {
	spent := 0.0
	switch {
	case cost != nil:
		spent = max(*cost, 0)
		g.priced.Add(1)
	case answered:
		g.unpriced.Add(1)
	}
	telling := answered || cost != nil
	g.budget.update(func(a *Account) {
		a.settle(keys.bounded, spent)
		a.settle(keys.free, spent)
		if telling && (a.Dearest == nil || spent > *a.Dearest) {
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
