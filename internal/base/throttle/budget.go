package throttle

import (
	"context"
	"errors"
	"sync"
)

// ErrBudget means that a call was not made because it could overspend.
var ErrBudget = errors.New("the budget is spent")

// Budget keeps a run's calls within a sum of US dollars.
type Budget interface {
	// Reserve sets aside the most that a call can cost. If that does not fit, it
	// waits for the calls in flight, which mostly cost less than they reserved,
	// and returns ErrBudget only once it cannot fit. The caller must settle,
	// once, with the true cost, and must not reserve again before it has.
	Reserve(ctx context.Context, worst float64) (settle func(spent float64), err error)
}

// NewBudget returns a Budget for one process.
func NewBudget(usd float64) Budget {
	return &budget{left: usd, turn: make(chan struct{}, 1), settled: make(chan struct{}, 1)}
}

type budget struct {
	turn    chan struct{} // first come, so that small calls cannot starve a large one
	settled chan struct{}

	mu             sync.Mutex
	left, reserved float64
	open           int
}

func (b *budget) Reserve(ctx context.Context, worst float64) (func(float64), error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		const rounding = 1e-12
		b.mu.Lock()
		fits, hopeless := b.reserved+worst <= b.left+rounding, worst > b.left+rounding
		if fits {
			b.reserved += worst
			b.open++
		}
		b.mu.Unlock()
		switch {
		case fits:
			return func(spent float64) { b.settle(worst, spent) }, nil
		case hopeless:
			return nil, ErrBudget
		}
		select {
		case <-b.settled:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (b *budget) settle(worst, spent float64) {
	b.mu.Lock()
	b.left -= spent
	b.reserved -= worst
	if b.open--; b.open == 0 {
		b.reserved = 0 // sums of floats drift
	}
	b.mu.Unlock()
	select {
	case b.settled <- struct{}{}:
	default:
	}
}
