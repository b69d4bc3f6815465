package runner_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/throttle"
)

// fragile returns 500 above 8 in flight. Case 20 fails at any load.
func fragile(delay time.Duration) ocena.AgentFunc {
	var load gauge
	return func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		n, leave := load.enter()
		if n > 8 {
			leave()
			time.Sleep(delay)
			return ocena.Reply{}, serverError()
		}
		defer leave()
		time.Sleep(time.Second)
		if req.Input == "c0020" {
			return ocena.Reply{Output: "no"}, nil
		}
		return ocena.Reply{Output: "ok"}, nil
	}
}

func TestLargeRepliesKeepTheConcurrencyLow(t *testing.T) {
	for pinned, want := range map[int]int{0: 8, 16: 16} {
		synctest.Test(t, func(t *testing.T) {
			var load gauge
			r, _ := newRunner(load.around(says(strings.Repeat(".", 3<<20), time.Second)))
			r.Recorder, r.Limiter = discard{}, throttle.New(throttle.Options{Concurrency: pinned})
			cases := suite(24)
			for i := range cases {
				cases[i].Checks = ocena.Checks{MustNotLeak: []string{"x"}}
			}
			if err := r.Run(t.Context(), cases, nil); err != nil || load.peak != want {
				t.Errorf("%d calls in flight, want %d: %v", load.peak, want, err)
			}
		})
	}
}

func TestNoTrialIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var load gauge
		r, rec := newRunner(load.around(fragile(time.Second)))
		r.Limiter = throttle.New(throttle.Options{Start: 64})
		finish(t, r, suite(24))
		if got := rec.tally(); got["error"] != 16 || got["pass"]+got["fail"] != 8 || load.calls != 24 {
			t.Errorf("%v after %d calls", got, load.calls)
		}
	})
}
