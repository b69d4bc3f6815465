package agent

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// simulate puts trials, so many at once, to a pool whose processes take a
// second to start, and of which only so many can. It counts the starts tried.
func simulate(t *testing.T, trials, atOnce int, each time.Duration, possible int32) (starts int32, took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		var tried atomic.Int32
		p, err := newPool(t.Context(), func(context.Context) (*host, error) {
			number := tried.Add(1)
			time.Sleep(time.Second)
			if number > possible {
				return nil, errors.New("the index is locked")
			}
			return &host{}, nil
		}, false)
		equal(t, err, nil)
		p.stop = func(*host) {}
		defer p.close()

		begun := time.Now()
		var all sync.WaitGroup
		for range atOnce {
			all.Go(func() {
				for range trials / atOnce {
					m, err := p.borrow(t.Context())
					equal(t, err, nil)
					time.Sleep(each)
					p.giveBack(m)
				}
			})
		}
		all.Wait()
		starts, took = tried.Load(), time.Since(begun)
	})
	return starts, took
}

func TestThePoolGrowsWhileThatPays(t *testing.T) {
	const unlimited = 1000
	starts, _ := simulate(t, 100, 4, time.Millisecond, unlimited)
	equal(t, starts, 1)

	starts, took := simulate(t, 200, 4, 2*time.Second, unlimited)
	equal(t, starts, 4)
	equal(t, took < 105*time.Second, true)

	// Short trials pay too, if they are many.
	starts, _ = simulate(t, 4000, 4, 10*time.Millisecond, unlimited)
	equal(t, starts, 4)

	starts, _ = simulate(t, 10, 1, time.Minute, unlimited)
	equal(t, starts, 1)
}

func TestThePoolStopsGrowingOnceAStartFails(t *testing.T) {
	starts, took := simulate(t, 40, 4, time.Minute, 1)
	equal(t, int(starts) <= 1+runtime.GOMAXPROCS(0), true)
	equal(t, took, 40*time.Minute)
}

func TestThePoolLeavesMemoryFree(t *testing.T) {
	equal(t, fitInMemory(1<<50), 1)
	equal(t, fitInMemory(1<<20) > maxFunctionCalls, true)
}
