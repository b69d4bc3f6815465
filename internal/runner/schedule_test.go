package runner_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/judge"
	"ocena/internal/runner"
	"ocena/internal/throttle"
)

func limited(l *throttle.Limiter, j judgeFunc) judgeFunc {
	return func(ctx context.Context, q judge.Question) (v ocena.Verdict, err error) {
		err = l.Do(ctx, func(ctx context.Context) (err error) { v, err = j(ctx, q); return err })
		return v, err
	}
}

func TestSixtyJudgedCases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var levels [3]int
		for _, want := range []time.Duration{9 * time.Second, 4 * time.Second} {
			var limiters [3]*throttle.Limiter
			for i := range limiters {
				limiters[i] = throttle.New(throttle.Options{Start: levels[i], Timeout: 2 * time.Minute})
			}
			r, rec := newRunner(says("ok", 2*time.Second))
			r.Limiter = limiters[0]
			r.Grader.Cheap = limited(limiters[1], rules("cheap", ocena.Pass, time.Second))
			r.Grader.Strict = limited(limiters[2], rules("strict", ocena.Pass, time.Second))
			if took := finish(t, r, suite(60, "polite")); took > want {
				t.Errorf("from levels %v the run took %s, want %s", levels, took, want)
			}
			rec.want(t, map[string]int{"pass": 60})
			for i, l := range limiters {
				levels[i] = l.Level()
			}
		}
	})
}

func TestSlowestCasesStartFirst(t *testing.T) {
	var order []string
	r, _ := newRunner(func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		order = append(order, req.Input)
		return ocena.Reply{}, nil
	})
	r.Limiter = throttle.New(throttle.Options{Concurrency: 1})
	r.Slowest = map[string]time.Duration{"c0000": time.Millisecond, "c0001": 2 * time.Millisecond, "c0002": time.Minute, "c0004": time.Second}
	finish(t, r, suite(5))
	if want := []string{"c0003", "c0002", "c0004", "c0000", "c0001"}; !slices.Equal(order, want) {
		t.Errorf("order %v, want %v", order, want)
	}
}

func TestAnswersDoNotPileUpBeforeAStuckJudge(t *testing.T) {
	for size, most := range map[int]int{10: 256 + 64, 256 << 10: 64 + 64} {
		synctest.Test(t, func(t *testing.T) {
			var load gauge
			r, _ := newRunner(load.around(says("ok"+strings.Repeat(".", size), time.Second)))
			r.Recorder, r.Grader.Strict = discard{}, rules("strict", ocena.Pass, time.Hour)
			ctx, cancel := context.WithCancel(t.Context())
			before := runtime.NumGoroutine()
			go func() { _ = r.Run(ctx, suite(5000, "polite"), nil) }()
			time.Sleep(time.Minute)
			synctest.Wait()
			if more := runtime.NumGoroutine() - before; load.calls > most || more > 3*most {
				t.Errorf("%d answers of %d bytes are held, by %d goroutines", load.calls, size, more)
			}
			cancel()
		})
	}
}

type discard struct{ runner.Recorder }

func (discard) Save(*ocena.Trial) error { return nil }

func TestOneHungCallHoldsNothingElseUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, rec := newRunner(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
			if req.Input == "c0000" {
				return says("no", time.Hour)(ctx, req)
			}
			return says("ok", time.Second)(ctx, req)
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := r.Run(ctx, suite(20), nil); err == nil {
			t.Error("an interrupted run gave no error")
		}
		rec.want(t, map[string]int{"pass": 19})
	})
}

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
