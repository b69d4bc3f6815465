package throttle_test

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/throttle"
)

// endpoint answers one request, in simulated time.
type endpoint func(ctx context.Context) error

type outcome struct {
	took              time.Duration
	sent, failed      int
	peak, concurrency int
}

// drive makes n calls as the runner does an agent's, or with repeatable as a judge's.
func drive(t *testing.T, opts throttle.Options, n int, repeatable bool, build func() endpoint) (out outcome) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		l, serve, start := throttle.New(opts), build(), time.Now()
		var (
			mu     sync.Mutex
			wg     sync.WaitGroup
			flying int
		)
		call := func(ctx context.Context) error {
			mu.Lock()
			flying++
			out.sent++
			out.peak = max(out.peak, flying)
			mu.Unlock()
			defer func() { mu.Lock(); flying--; mu.Unlock() }()
			return serve(ctx)
		}
		note := func(err error) {
			if err != nil {
				mu.Lock()
				out.failed++
				mu.Unlock()
			}
		}
		for range n {
			if repeatable {
				wg.Go(func() { note(l.Do(t.Context(), call)) })
				continue
			}
			slot, _ := l.Acquire(t.Context())
			wg.Go(func() {
				defer slot.Release()
				note(slot.Send(t.Context(), call))
			})
		}
		wg.Wait()
		out.took = time.Since(start)
		out.concurrency = l.Concurrency()
	})
	return out
}

func crash() error { return &ocena.Fault{Cause: "agent:http_500", Message: "500", Overload: true} }

func refusal(limited bool, retryAfter time.Duration) error {
	return &ocena.Fault{Cause: "agent:refused", Message: "refused", Overload: true, Unsent: true, Limited: limited, RetryAfter: retryAfter}
}

func steady(latency time.Duration) func() endpoint {
	return func() endpoint {
		return func(context.Context) error { time.Sleep(latency); return nil }
	}
}

func always(err error) func() endpoint {
	return func() endpoint {
		return func(context.Context) error { time.Sleep(time.Millisecond); return err }
	}
}

// random hands the endpoint a seeded source that is safe to share.
func random(seed uint64, serve func(uniform, normal float64) error) func() endpoint {
	return func() endpoint {
		var mu sync.Mutex
		rng := rand.New(rand.NewPCG(seed, 1))
		return func(context.Context) error {
			mu.Lock()
			u, n := rng.Float64(), rng.NormFloat64()
			mu.Unlock()
			return serve(u, n)
		}
	}
}

// logNormal has 95% of its latencies between 0.5 s and 10 s, and cuts the rest off.
func logNormal(seed uint64) func() endpoint {
	return random(seed, func(_, n float64) error {
		seconds := min(max(math.Sqrt(5)*math.Exp(n*math.Log(20)/3.92), 0.5), 10)
		time.Sleep(time.Duration(seconds * float64(time.Second)))
		return nil
	})
}

// queueing serves width requests at a time. Its callers give up after timeout.
func queueing(width int, service, timeout time.Duration) func() endpoint {
	return func() endpoint {
		workers := make(chan struct{}, width)
		return func(context.Context) error {
			start := time.Now()
			workers <- struct{}{}
			time.Sleep(service)
			<-workers
			if time.Since(start) > timeout {
				return crash()
			}
			return nil
		}
	}
}

// capped answers with err, after delay, when more than capacity are in flight.
func capped(capacity int32, latency, delay time.Duration, err error) func() endpoint {
	return func() endpoint {
		var flying atomic.Int32
		return func(context.Context) error {
			if flying.Add(1) > capacity {
				flying.Add(-1)
				time.Sleep(delay)
				return err
			}
			time.Sleep(latency)
			flying.Add(-1)
			return nil
		}
	}
}

// A policy says whether a request is within a rate limit.
type policy func(now time.Duration) bool

func fixedWindow(n int, span time.Duration) policy {
	var window time.Duration
	used := 0
	return func(now time.Duration) bool {
		if w := (now + span/3) / span; w != window {
			window, used = w, 0
		}
		used++
		return used <= n
	}
}

func slidingWindow(n int, span time.Duration) policy {
	var starts []time.Duration
	return func(now time.Duration) bool {
		if len(starts) >= n && now-starts[len(starts)-n] < span {
			return false
		}
		starts = append(starts, now)
		return true
	}
}

func bucket(perSecond, size float64) policy {
	tokens, last := size, time.Duration(0)
	return func(now time.Duration) bool {
		tokens, last = min(size, tokens+(now-last).Seconds()*perSecond), now
		if tokens < 1 {
			return false
		}
		tokens--
		return true
	}
}

func rateLimited(allow policy, latency, retryAfter time.Duration) func() endpoint {
	return func() endpoint {
		var mu sync.Mutex
		start, rng := time.Now(), rand.New(rand.NewPCG(uint64(latency), 1))
		travel := func() {
			mu.Lock()
			d := time.Duration(rng.ExpFloat64() * float64(3*time.Millisecond))
			mu.Unlock()
			time.Sleep(d)
		}
		return func(context.Context) error {
			travel()
			defer travel()
			mu.Lock()
			ok := allow(time.Since(start))
			mu.Unlock()
			if !ok {
				return refusal(true, retryAfter)
			}
			time.Sleep(latency)
			return nil
		}
	}
}
