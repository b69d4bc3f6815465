package runner_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/runner"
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

func TestErrorsThatLoadCausedAreRunAgain(t *testing.T) {
	for _, n := range []int{24, 60, 500} {
		for _, start := range []int{0, 16, 64} {
			for _, delay := range []time.Duration{0, time.Millisecond, time.Second} {
				synctest.Test(t, func(t *testing.T) {
					r, rec := newRunner(fragile(delay))
					r.Limiter = throttle.New(throttle.Options{Start: start})
					replaced := 0
					r.Events = func(e runner.Event) {
						if e.Kind == runner.Replaced && e.Result.N == 2 {
							replaced++
						}
					}
					took := finish(t, r, suite(n))
					got := rec.tally()
					if got["pass"] != n-1 || got["fail"] != 1 || got["replaced error"] != replaced || took > time.Duration(n)*time.Second/4*12/10 {
						t.Errorf("%d cases from level %d, 500 after %s: %v in %s", n, start, delay, got, took)
					}
				})
			}
		}
	}
}

func TestARunThatEndsJustPastCapacityHasNoErrors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		agent := fragile(0)
		r, rec := newRunner(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
			time.Sleep(time.Duration(calls.Add(1)) * time.Millisecond)
			return agent(ctx, req)
		})
		r.Limiter = throttle.New(throttle.Options{Start: 64, RPM: 60_000})
		finish(t, r, suite(10))
		rec.want(t, map[string]int{"pass": 10, "replaced error": 2})
	})
}

func TestErrorsJustPastCapacityDoNotComeBack(t *testing.T) {
	for n := 9; n <= 16; n++ {
		synctest.Test(t, func(t *testing.T) {
			var opts throttle.Options
			erred := 0
			for range 8 {
				r, rec := newRunner(fragile(0))
				r.Limiter = throttle.New(opts)
				finish(t, r, suite(n))
				edge, found := r.Limiter.Edge()
				if opts.Start, opts.Edge = r.Limiter.Level(), edge; found != (rec.tally()["error"] > 0) {
					t.Errorf("%d cases: %v, and the edge is %v", n, rec.tally(), edge)
				} else if found {
					erred++
				}
			}
			if erred > 1 {
				t.Errorf("%d cases: %d of 8 runs had errors", n, erred)
			}
		})
	}
}

func TestAFaultBelowTheEdgeEndsIt(t *testing.T) {
	r, _ := newRunner(func(context.Context, ocena.Request) (ocena.Reply, error) { return ocena.Reply{}, serverError() })
	r.Limiter = throttle.New(throttle.Options{Edge: throttle.Edge{Level: 8, Runs: 5}})
	finish(t, r, suite(1))
	if edge, found := r.Limiter.Edge(); found || edge.Runs > 0 {
		t.Errorf("the edge is %v", edge)
	}
}

func TestLargeRepliesKeepTheLevelLow(t *testing.T) {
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

func TestAKillDuringReplacementLosesNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, rec := newRunner(fragile(time.Second))
		r.Limiter = throttle.New(throttle.Options{Start: 64})
		finish(t, r, suite(24))
		for saves := 24; saves <= len(rec.log); saves++ {
			r, _ := newRunner(says("ok", 0)) // would pass whatever it were asked again
			left := rec.killedAfter(saves)
			r.Recorder = left
			finish(t, r, suite(24))
			if got := left.tally(); got["pass"] == 24 || got["pass"]+got["fail"]+got["error"] != 24 || got["error"]+got["replaced error"] < 16 {
				t.Errorf("killed after %d saves: %v", saves, got)
			}
		}
	})
}

func TestAnAgentsOwnCrashesStayErrors(t *testing.T) {
	for _, n := range []int{12, 20, 200} {
		var crashes atomic.Int32
		reported := 0
		for seed := range 3000 / n {
			synctest.Test(t, func(t *testing.T) {
				var calls atomic.Int32
				r, rec := newRunner(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
					if dice(20, seed, calls.Add(1)) == 0 {
						crashes.Add(1)
						return ocena.Reply{}, serverError()
					}
					return says("ok", time.Second)(ctx, req)
				})
				r.Limiter = throttle.New(throttle.Options{Start: seed % 2 * 64})
				finish(t, r, suite(n))
				reported += rec.tally()["error"]
			})
		}
		t.Logf("suites of %d: %d of %d crashes reported", n, reported, crashes.Load())
		if reported*10 < int(crashes.Load())*9 {
			t.Errorf("suites of %d: only %d of %d crashes were reported", n, reported, crashes.Load())
		}
	}
}

func TestABrokenAgentIsNotRunTwiceOver(t *testing.T) {
	for _, n := range []int{60, 1000} {
		synctest.Test(t, func(t *testing.T) {
			var load gauge
			r, rec := newRunner(load.around(func(context.Context, ocena.Request) (ocena.Reply, error) {
				time.Sleep(time.Second)
				return ocena.Reply{}, serverError()
			}))
			r.Limiter = throttle.New(throttle.Options{Start: 64})
			finish(t, r, suite(n))
			if got := rec.tally(); got["error"] != n || load.calls > n+throttle.Safe {
				t.Errorf("%v after %d calls", got, load.calls)
			}
		})
	}
}

func TestSlownessAtARaisedLevelIsMeasuredAgain(t *testing.T) {
	for name, tc := range map[string]struct {
		opts throttle.Options
		want map[string]int
	}{
		"adaptive": {throttle.Options{Start: 64}, map[string]int{"pass": 18, "fail": 2, "replaced fail": 19}},
		"pinned":   {throttle.Options{Concurrency: 64}, map[string]int{"fail": 20}},
		"safe":     {throttle.Options{Max: 4}, map[string]int{"pass": 18, "fail": 2}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var load gauge
				r, rec := newRunner(load.around(func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
					time.Sleep(time.Second)
					load.mu.Lock()
					crowded := load.now > throttle.Safe
					load.mu.Unlock()
					if time.Sleep(time.Millisecond); crowded || req.Input == "c0000" {
						time.Sleep(2 * time.Second)
					}
					return ocena.Reply{Output: "ok"}, nil
				}))
				r.Limiter = throttle.New(tc.opts)
				cases := suite(20)
				for i := range cases {
					cases[i].MaxLatency = new(ocena.Duration(2 * time.Second))
				}
				cases[1].MustInclude = []string{"wrong as well as slow"}
				finish(t, r, cases)
				rec.want(t, tc.want)
			})
		})
	}
}
