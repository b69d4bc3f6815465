package runner_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/runner"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
)

func TestARecorderErrorStopsTheRun(t *testing.T) {
	var load gauge
	r, rec := newRunner(load.around(says("ok", 0)))
	rec.full = 10
	if err := r.Run(t.Context(), suite(5000), nil); !errors.Is(err, errFull) || load.calls > 200 {
		t.Errorf("%v after %d calls", err, load.calls)
	}
}

func TestABadKeyStopsTheRunAndResumeTriesAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		badKey := &ocena.Fault{Cause: "agent:auth", Message: "bad key", Fatal: true}
		r, rec := newRunner(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
			if req.Input == "c0003" {
				time.Sleep(time.Millisecond)
				return ocena.Reply{}, badKey
			}
			return says("ok", time.Second)(ctx, req)
		})
		if fault, _ := errors.AsType[*ocena.Fault](r.Run(t.Context(), suite(100), nil)); fault == nil || *fault != *badKey {
			t.Errorf("stopped by %v", fault)
		}
		rec.want(t, map[string]int{"pass": 3, "error": 1})
		r.Agent = says("ok", time.Second)
		finish(t, r, suite(100))
		rec.want(t, map[string]int{"pass": 100})
	})
}

func TestASpentQuotaLeavesErrorsThatResumeJudges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var load gauge
		var asked atomic.Int32
		quota := &ocena.Fault{Cause: "judge:quota", Fatal: true}
		r, rec := newRunner(load.around(says("ok", time.Second)))
		r.Limiter = throttle.New(throttle.Options{Concurrency: 10})
		r.Grader.Strict = judgeFunc(func(context.Context, judge.Question) (ocena.Verdict, error) {
			if asked.Add(1) > 2 {
				return verdict("strict", ocena.Error), quota
			}
			return verdict("strict", ocena.Pass), nil
		})
		if err := r.Run(t.Context(), suite(10, "polite"), nil); !errors.Is(err, quota) {
			t.Errorf("stopped by %v", err)
		}
		rec.want(t, map[string]int{"pass": 2, "error": 8})
		r.Grader.Strict = rules("strict", ocena.Fail, 0)
		finish(t, r, suite(10, "polite"))
		rec.want(t, map[string]int{"pass": 2, "fail": 8})
		if load.calls != 10 {
			t.Errorf("%d calls to the agent", load.calls)
		}
	})
}

func TestTheBudgetStopsTheAgentBeforeItOverspends(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, rec := newRunner(func(context.Context, ocena.Request) (ocena.Reply, error) {
			time.Sleep(time.Second)
			return ocena.Reply{Output: "ok", Cost: new(0.1)}, nil
		})
		r.Limiter, r.Budget = throttle.New(throttle.Options{Start: 64}), budget.New(2).ForAgent(0, false)
		if err := r.Run(t.Context(), suite(100), nil); !errors.Is(err, budget.ErrSpent) {
			t.Errorf("stopped by %v", err)
		}
		rec.want(t, map[string]int{"pass": 19})
		r.Budget = budget.New(100).ForAgent(0, false)
		finish(t, r, suite(100))
		rec.want(t, map[string]int{"pass": 100})
	})
}

func TestACheapStartDoesNotOpenTheBudgetToEveryone(t *testing.T) {
	for name, first := range map[string]error{"is cheap": nil, "fails": serverError()} {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int32
			r, rec := newRunner(func(context.Context, ocena.Request) (ocena.Reply, error) {
				time.Sleep(time.Second)
				if calls.Add(1) == 1 {
					return ocena.Reply{Output: "ok", Cost: new(0.001)}, first
				}
				return ocena.Reply{Output: "ok", Cost: new(0.1)}, nil
			})
			r.Limiter, r.Budget = throttle.New(throttle.Options{Start: 64}), budget.New(1).ForAgent(0, false)
			if err := r.Run(t.Context(), suite(100), nil); !errors.Is(err, budget.ErrSpent) || calls.Load() > 10 {
				t.Errorf("the first call %s: %v after %v", name, err, rec.tally())
			}
		})
	}
}

func TestAnAgentThatStatesNoCostIsAsFastAsItsBudgetCovers(t *testing.T) {
	for _, c := range []struct {
		usd     float64
		pinned  bool
		seconds time.Duration
	}{{20, false, 2}, {5, false, 4}, {1, false, 16}, {1, true, 6}} {
		synctest.Test(t, func(t *testing.T) {
			r, _ := newRunner(says("ok", time.Second))
			r.Limiter, r.Budget = throttle.New(throttle.Options{Start: 64}), budget.New(c.usd).ForAgent(0, c.pinned)
			if took := finish(t, r, suite(60)); took != c.seconds*time.Second {
				t.Errorf("%+v took %s", c, took)
			}
		})
	}
}

func TestRepliesWithoutACostDoNotOpenTheBudgetToEveryone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		r, _ := newRunner(func(context.Context, ocena.Request) (ocena.Reply, error) {
			time.Sleep(time.Second)
			if calls.Add(1) <= 60 {
				return ocena.Reply{Output: "ok"}, nil
			}
			return ocena.Reply{Output: "ok", Cost: new(0.2)}, nil
		})
		r.Limiter, r.Budget = throttle.New(throttle.Options{Start: 64}), budget.New(1).ForAgent(0, false)
		err := r.Run(t.Context(), suite(120), nil)
		if paid := calls.Load() - 60; !errors.Is(err, budget.ErrSpent) || paid > 5+4 { // the promise is at most four replies past the budget
			t.Errorf("%v after %d replies at $0.20", err, paid)
		}
	})
}

func TestASpentBudgetLeavesAnswersPending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, rec := newRunner(says("ok", time.Second))
		r.Grader.Strict = judgeFunc(func(context.Context, judge.Question) (ocena.Verdict, error) {
			time.Sleep(time.Millisecond)
			return ocena.Verdict{}, budget.ErrSpent
		})
		r.Limiter = throttle.New(throttle.Options{Concurrency: 4})
		if err := r.Run(t.Context(), suite(100, "polite"), nil); !errors.Is(err, budget.ErrSpent) {
			t.Errorf("stopped by %v", err)
		}
		rec.want(t, map[string]int{"pending": 8})
	})
}

func TestFailFastFinishesWhatIsInFlightAndSendsNothingNew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, rec := newRunner(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
			if req.Input == "c0000" {
				return says("no", 90*time.Second)(ctx, req)
			}
			return says("ok", time.Minute)(ctx, req)
		})
		r.Limiter = throttle.New(throttle.Options{Concurrency: 1})
		r.Stop = func(result ocena.Result) bool { return result.Outcome != ocena.Pass }
		for range 2 { // a resumed run remembers the failure
			if err := r.Run(t.Context(), suite(100), rec.results()); !errors.Is(err, runner.ErrFailFast) {
				t.Errorf("stopped by %v", err)
			}
			rec.want(t, map[string]int{"fail": 1})
		}

		// One call a minute: the second is in flight at 90 s, and six more are waiting.
		r, rec = newRunner(says("no", 90*time.Second))
		r.Limiter = throttle.New(throttle.Options{Concurrency: 8, RPM: 1})
		r.Stop = func(ocena.Result) bool { return true }
		if err := r.Run(t.Context(), suite(100), nil); !errors.Is(err, runner.ErrFailFast) {
			t.Errorf("stopped by %v", err)
		}
		rec.want(t, map[string]int{"fail": 2})
	})
}

// batch defers each question until it has been flushed.
type batch struct {
	mu             sync.Mutex
	queued, ready  map[string]bool
	rounds, judged int
}

func (b *batch) of(model string, outcome func(judge.Question) ocena.Outcome) judgeFunc {
	return func(_ context.Context, q judge.Question) (ocena.Verdict, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if key := model + q.Key(); !b.ready[key] {
			b.queued[key] = true
			return ocena.Verdict{}, llm.ErrDeferred
		}
		b.judged++
		return verdict(model, outcome(q)), nil
	}
}

func (b *batch) flush(context.Context) error {
	b.rounds++
	for key := range b.queued {
		b.ready[key] = true
	}
	return nil
}

func TestBatchesTakeFewRounds(t *testing.T) {
	cheap := func(q judge.Question) ocena.Outcome {
		if q.Transcript.Turns[0].Input < "c0020" {
			return ocena.Fail
		}
		return ocena.Pass
	}
	for strict, want := range map[ocena.Outcome][2]int{ocena.Pass: {2, 200 + 20 + 18}, ocena.Fail: {3, 400}} {
		b := &batch{queued: map[string]bool{}, ready: map[string]bool{}}
		r, rec := newRunner(says("ok", 0))
		r.Grader.Cheap, r.Grader.Strict = b.of("cheap", cheap), b.of("strict", func(judge.Question) ocena.Outcome { return strict })

		r.Flush = func(context.Context) error { return errFull }
		if err := r.Run(t.Context(), suite(200, "polite"), nil); !errors.Is(err, errFull) {
			t.Errorf("stopped by %v", err)
		}
		rec.want(t, map[string]int{"pending": 200})

		r.Agent, r.Flush = says("no", 0), b.flush
		finish(t, r, suite(200, "polite"))
		rec.want(t, map[string]int{string(strict): 200})
		if got := [2]int{b.rounds, b.judged}; got != want {
			t.Errorf("strict says %s: rounds and verdicts are %v, want %v", strict, got, want)
		}
	}
}
