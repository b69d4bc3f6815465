package worker_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"ocena/internal/base/budget"
	"ocena/internal/engine/fleet"
)

func TestWorkersShareOneBudget(t *testing.T) {
	c := newCluster(t)
	var calls atomic.Int32
	for range 3 {
		c.serve(executor(func(ctx context.Context, limits fleet.Limits, _ fleet.Task) error {
			settle, err := limits.Budget().Reserve(ctx, 0.3)
			if err != nil {
				return err
			}
			calls.Add(1)
			settle(0.1)
			return nil
		}))
	}
	_, err := c.dispatch(c.coordinate(fleet.Run{Budget: new(2.0)}), 40)
	// After 17 calls exactly one more worst case fits.
	if !errors.Is(err, budget.ErrSpent) || calls.Load() != 18 {
		t.Errorf("%v after %d calls, want 18", err, calls.Load())
	}
}

func TestTheAgentHasTheSameWorstCaseOnEitherLedger(t *testing.T) {
	c := newCluster(t)
	shared := c.coordinate(fleet.Run{Budget: new(1.0)}).Budget()
	for name, b := range map[string]*budget.Budget{"local": budget.New(1), "shared": shared} {
		agent := b.ForAgent(0, false)
		for _, cost := range []float64{0.1, 0.3} {
			settle, err := agent.Reserve(t.Context())
			c.check(err)
			settle(&cost, true)
		}
		settle, err := agent.Reserve(t.Context()) // twice $0.30 is just what is left
		c.check(err)
		settle(new(0.01), true)
		if _, err := agent.Reserve(t.Context()); !errors.Is(err, budget.ErrSpent) {
			t.Errorf("%s: with $0.59 left: %v", name, err)
		}
	}
}

func TestADeadWorkersCallsAreChargedAsReserved(t *testing.T) {
	c := newCluster(t)
	c.timing.Silence = 2 * time.Second
	coordinator := c.coordinate(fleet.Run{Budget: new(1.0)})
	_, err := c.db.Exec(`UPDATE offers SET reserved = '{"dead#model#1": 0.75}'`)
	c.check(err)
	c.serve(executor(func(ctx context.Context, limits fleet.Limits, _ fleet.Task) error {
		_, err := limits.Budget().Reserve(ctx, 0.5)
		return err
	}))
	_, stopped := c.dispatch(coordinator, 1)
	var left float64
	c.check(c.db.QueryRow("SELECT budget FROM offers").Scan(&left))
	if !errors.Is(stopped, budget.ErrSpent) || left != 0.25 {
		t.Errorf("%v with $%v left", stopped, left)
	}
}

func TestARateLimitHoldsAcrossProcesses(t *testing.T) {
	c := newCluster(t)
	first := c.coordinate(fleet.Run{})
	second := c.coordinate(fleet.Run{})
	admit := func(limits fleet.Limits, endpoint string, rpm float64) func(time.Duration) {
		done, err := limits.RateLimit(endpoint, rpm).Admit(t.Context())
		c.check(err)
		return done
	}
	admit(first, "spaced", 0.1)
	admit(first, "paused", 0)(10 * time.Minute)
	admit(second, "another", 0.1)

	for endpoint, rpm := range map[string]float64{"spaced": 0.1, "paused": 0} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, err := second.RateLimit(endpoint, rpm).Admit(ctx)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: the second process was not held back: %v", endpoint, err)
		}
	}
}
