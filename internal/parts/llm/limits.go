package llm

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
)

// Throttled sends through limiter, which waits for room and repeats what failed
// for a passing reason. After a fatal fault every call gets that fault unsent.
func Throttled(client Client, limiter *throttle.Limiter) Client {
	var fatal atomic.Pointer[ocena.Fault]
	return ClientFunc(func(ctx context.Context, req Request) (resp Response, err error) {
		if fault := fatal.Load(); fault != nil {
			return Response{}, fault
		}
		err = limiter.Do(ctx, func(ctx context.Context) (err error) {
			if fault := fatal.Load(); fault != nil { // it came while this call was waiting
				return fault
			}
			resp, err = client.Complete(ctx, req)
			limiter.Hint(resp.Limit.Remaining, resp.Limit.Reset)
			if fault, ok := errors.AsType[*ocena.Fault](err); ok && fault.Fatal {
				fatal.CompareAndSwap(nil, fault)
			}
			return err
		})
		return resp, err
	})
}

// Budgeted reserves the most that a call can cost before sending it, and fails
// with budget.ErrSpent if that does not fit. Wrap it around Throttled, so that
// waiting for money is not taken for the model's latency. A nil budget is no limit.
func Budgeted(client Client, m config.Model, prices Prices, limit *budget.Budget) (Client, error) {
	if limit == nil {
		return client, nil
	}
	if err := prices.Require(m); err != nil {
		return nil, err
	}
	// A gateway can bill for a prompt of its own, which no request shows. So its
	// first call goes alone, and the most that any went over is reserved too.
	var mu sync.Mutex
	var excess float64
	call := func(ctx context.Context, req Request) (Response, error) {
		worst := prices.WorstCase(m, req).USD
		mu.Lock()
		reserved := worst + excess
		mu.Unlock()
		settle, err := limit.Reserve(ctx, reserved)
		if err != nil {
			return Response{}, err
		}
		resp, err := client.Complete(ctx, req)
		spent := prices.Spent(m, resp, err, reserved)
		mu.Lock()
		excess = max(excess, spent-worst)
		mu.Unlock()
		settle(spent)
		return resp, err
	}
	if m.BaseURL == "" {
		return ClientFunc(call), nil
	}
	return firstAlone(call), nil
}

// firstAlone holds back all other calls until the first has ended.
func firstAlone(call ClientFunc) ClientFunc {
	var begun atomic.Bool
	ended := make(chan struct{})
	return func(ctx context.Context, req Request) (Response, error) {
		if !begun.Swap(true) {
			defer close(ended)
			return call(ctx, req)
		}
		select {
		case <-ended:
			return call(ctx, req)
		case <-ctx.Done():
			return Response{}, ctx.Err()
		}
	}
}

// Require is the error of putting a budget on a model that has no price.
func (p Prices) Require(m config.Model) error {
	if _, ok := p.RateOf(m); ok {
		return nil
	}
	return fmt.Errorf("a budget cannot be kept without a price for %s; add `price: {input: ..., output: ...}` to its "+
		"settings, or list it under `prices`, in dollars a million tokens (0 for a local model)", m.Model)
}

// Spent is what a budget must count for a call that ended with resp or err.
// Where the vendor may have billed tokens that it did not report, that is worst.
func (p Prices) Spent(m config.Model, resp Response, err error, worst float64) float64 {
	if err == nil {
		if cost := p.Charge(m, resp); !cost.Unknown {
			return cost.USD
		}
		return worst
	}
	if fault, ok := errors.AsType[*ocena.Fault](err); ok && !unanswered(fault) {
		return 0
	}
	return worst
}

// unanswered reports whether a request may have been carried out although no
// answer to it was read.
func unanswered(fault *ocena.Fault) bool {
	switch fault.Cause {
	case CauseTimeout, CauseUnreachable, CauseMalformed, CauseTooLarge:
		return !fault.Unsent
	}
	return false
}
