package runner_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/runner"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
)

func limited(l *throttle.Limiter, j judgeFunc) judgeFunc {
	return func(ctx context.Context, q judge.Question) (v ocena.Verdict, err error) {
		err = l.Do(ctx, func(ctx context.Context) (err error) { v, err = j(ctx, q); return err })
		return v, err
	}
}

func TestSixtyJudgedCases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts [3]int
		for _, want := range []time.Duration{9 * time.Second, 3 * time.Second} {
			var limiters [3]*throttle.Limiter
			for i := range limiters {
				limiters[i] = throttle.New(throttle.Options{Start: starts[i], Timeout: 2 * time.Minute})
			}
			r, rec := newRunner(says("ok", 2*time.Second))
			r.Limiter = limiters[0]
			r.Grader.Cheap = limited(limiters[1], rules("cheap", ocena.Pass, time.Second))
			r.Grader.Strict = limited(limiters[2], rules("strict", ocena.Pass, time.Second))
			cases := suite(60, "polite")
			r.Grader.Sample = grade.DrawSample(cases, nil, "")
			if took := finish(t, r, cases); took > want {
				t.Errorf("from concurrency %v the run took %s, want %s", starts, took, want)
			}
			rec.want(t, map[string]int{"pass": 60})
			for i, l := range limiters {
				starts[i] = l.Concurrency()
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

func TestTheAuditWaitsForTheCheapJudgesLastBatch(t *testing.T) {
	var flushes, audited atomic.Int32
	r, rec := newRunner(func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		return ocena.Reply{Output: "ok " + req.Input}, nil
	})
	r.Flush = func(context.Context) error { flushes.Add(1); return nil }
	r.Grader.Cheap = judgeFunc(func(_ context.Context, q judge.Question) (ocena.Verdict, error) {
		if int(flushes.Load()) <= dice(3, q.Transcript.Output()) {
			return ocena.Verdict{}, llm.ErrDeferred
		}
		return verdict("cheap", ocena.Pass), nil
	})
	r.Grader.Strict = judgeFunc(func(context.Context, judge.Question) (ocena.Verdict, error) {
		audited.Add(1)
		return verdict("strict", ocena.Pass), nil
	})
	finish(t, r, suite(60, "polite"))
	if rec.want(t, map[string]int{"pass": 60}); audited.Load() != 8 {
		t.Errorf("%d strict calls, want 8", audited.Load())
	}
}

func TestRepliesThatWerePaidForAreKeptWhenTheBudgetEnds(t *testing.T) {
	var flushed atomic.Bool
	r, rec := newRunner(func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		return ocena.Reply{Output: "ok " + req.Input}, nil
	})
	r.Flush = func(context.Context) error { flushed.Store(true); return budget.ErrSpent }
	r.Grader.Strict = judgeFunc(func(_ context.Context, q judge.Question) (ocena.Verdict, error) {
		if !flushed.Load() || q.Transcript.Output() == "ok c0000" {
			return ocena.Verdict{}, llm.ErrDeferred
		}
		return verdict("strict", ocena.Pass), nil
	})
	if err := r.Run(t.Context(), suite(3, "polite"), nil); !errors.Is(err, budget.ErrSpent) {
		t.Errorf("the run ended with %v", err)
	}
	rec.want(t, map[string]int{"pass": 2, "pending": 1})
}
