package llm

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
)

// scripted is a model that takes a second, and then does what its nth call should.
func scripted(calls *atomic.Int32, reply func(n int32) (Response, error)) Client {
	return ClientFunc(func(context.Context, Request) (Response, error) {
		n := calls.Add(1)
		time.Sleep(time.Second)
		return reply(n)
	})
}

func together(n int, f func()) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(f)
	}
	wg.Wait()
}

func TestThrottledWaitsAsItIsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		client := Throttled(scripted(&calls, func(n int32) (Response, error) {
			if n == 1 {
				return Response{}, &ocena.Fault{Unsent: true, Overload: true, Limited: true, RetryAfter: 10 * time.Second}
			}
			return Response{Latency: time.Second, Limit: RateLimit{Remaining: 0, Reset: 30 * time.Second}}, nil
		}), throttle.New(throttle.Options{}))
		start := time.Now()
		for _, earliest := range []time.Duration{12 * time.Second, 43 * time.Second} {
			resp, err := client.Complete(t.Context(), Request{})
			if err != nil || resp.Latency != time.Second || time.Since(start) < earliest {
				t.Errorf("got %+v and %v after %v", resp, err, time.Since(start))
			}
		}
	})
}

func TestThrottledGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		client := Throttled(scripted(&calls, func(int32) (Response, error) {
			return Response{}, &ocena.Fault{Cause: CauseUnavailable, Unsent: true, Overload: true}
		}), throttle.New(throttle.Options{}))
		if _, err := client.Complete(t.Context(), Request{}); err == nil || calls.Load() < 2 || calls.Load() > 10 {
			t.Errorf("got %v after %d calls", err, calls.Load())
		}
	})
}

func TestFatalFaultStopsThoseThatWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		fatal := &ocena.Fault{Cause: CauseAuth, Fatal: true}
		client := Throttled(scripted(&calls, func(int32) (Response, error) { return Response{}, fatal }), throttle.New(throttle.Options{Concurrency: 2}))
		together(50, func() {
			_, err := client.Complete(t.Context(), Request{})
			if blamed, _ := errors.AsType[*ocena.Fault](Blame(err, "judge")); blamed == nil || blamed.Cause != "judge:auth" || !blamed.Fatal {
				t.Errorf("got %v", err)
			}
		})
		if calls.Load() != 2 || fatal.Cause != CauseAuth {
			t.Errorf("made %d calls, and the fault is now %#v", calls.Load(), fatal)
		}
	})
}

func TestBudgetHolds(t *testing.T) {
	m := config.Model{Model: "m", Price: &config.Price{Output: 1000}, MaxTokens: 100} // at worst, ten cents a call
	for name, test := range map[string]struct {
		resp  Response
		err   error
		calls int32
	}{
		"half the cap is used": {resp: Response{Usage: ocena.Usage{Output: 50}}, calls: 19},
		"no usage is reported": {calls: 10},
		"calls time out":       {err: &ocena.Fault{Cause: CauseTimeout}, calls: 10},
		"calls are refused":    {err: &ocena.Fault{Cause: CauseRejected}, calls: 50},
	} {
		synctest.Test(t, func(t *testing.T) {
			var calls, stopped atomic.Int32
			client, _ := Budgeted(scripted(&calls, func(int32) (Response, error) { return test.resp, test.err }), m, nil, budget.New(1))
			together(50, func() {
				if _, err := client.Complete(t.Context(), Request{}); errors.Is(err, budget.ErrSpent) {
					stopped.Add(1)
				}
			})
			if calls.Load() != test.calls || stopped.Load() != 50-test.calls {
				t.Errorf("%s: %d calls were made and %d stopped", name, calls.Load(), stopped.Load())
			}
		})
	}
}

func TestBudgetNeedsAPrice(t *testing.T) {
	if _, err := Budgeted(nil, config.Model{Model: "gemma4:26b"}, nil, budget.New(1)); err == nil || !strings.Contains(err.Error(), "price for gemma4:26b") {
		t.Errorf("got %v", err)
	}
}

func TestABudgetHoldsWhereAGatewayBillsMoreThanWasSent(t *testing.T) {
	var calls atomic.Int32
	gateway := ClientFunc(func(context.Context, Request) (Response, error) {
		calls.Add(1)
		time.Sleep(time.Second)
		return Response{Usage: ocena.Usage{Input: 100_000}}, nil // 40 cents
	})
	synctest.Test(t, func(t *testing.T) {
		m := config.Model{Model: "claude-opus-5-5", BaseURL: "http://localhost"}
		client, err := Budgeted(gateway, m, nil, budget.New(1))
		if err != nil {
			t.Fatal(err)
		}
		var wait sync.WaitGroup
		for range 20 {
			wait.Go(func() { _, _ = client.Complete(t.Context(), Request{MaxTokens: 10}) })
		}
		wait.Wait()
	})
	if calls.Load() != 2 {
		t.Errorf("%d calls, want 2", calls.Load())
	}
}
