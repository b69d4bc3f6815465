package runner_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/throttle"
	"ocena/internal/parts/judge"
)

// suspects are the cases that do not pass, until they have three trials.
func suspects(results []ocena.Result) (ids []string) {
	trials := map[string]int{}
	for _, r := range results {
		trials[r.CaseID]++
	}
	for _, r := range results {
		if r.N == 1 && r.Outcome != ocena.Pass && trials[r.CaseID] < 3 {
			ids = append(ids, r.CaseID)
		}
	}
	return ids
}

// world has an agent and judges whose answers depend only on the question.
func world(seed int, load *gauge) (rig, []ocena.Case) {
	r, _ := newRunner(load.around(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
		roll := dice(10, seed, req.Input)
		if err := pause(ctx, time.Duration(1+dice(3000, req.Input))*time.Millisecond); err != nil {
			return ocena.Reply{}, &ocena.Fault{Cause: "agent:exit", Message: "killed"} // as a child process dies of Ctrl-C
		}
		if roll == 0 {
			return ocena.Reply{}, errors.New("crashed")
		}
		return ocena.Reply{Output: []string{"no", "ok"}[min(roll-1, 1)]}, nil
	}))
	model := func(name string, failOneIn int) judgeFunc {
		return func(ctx context.Context, q judge.Question) (ocena.Verdict, error) {
			outcome := []ocena.Outcome{ocena.Fail, ocena.Pass}[min(dice(failOneIn, seed, name, q.Key()), 1)]
			return rules(name, outcome, time.Duration(1+dice(2000, name, q.Key()))*time.Millisecond)(ctx, q)
		}
	}
	r.Grader.Cheap, r.Grader.Strict = model("cheap", 8), model("strict", 4+seed%3*20)
	r.Confirmations = func(context.Context) ([]string, error) { return suspects(r.Recorder.(*record).results()), nil }
	cases := suite(24, "polite", "brief")
	for i := range cases {
		c := &cases[i]
		switch c.Repeat = 1 + i%2; i % 5 {
		case 0:
			c.Input, c.Turns = "", []ocena.Turn{{Input: c.ID, Checks: ocena.Checks{MustInclude: c.MustInclude}}, {Input: c.ID + " again"}}
		case 1:
			c.Rubric = nil
		}
	}
	return r, cases
}

func TestAResumedRunEqualsAnUninterruptedOne(t *testing.T) {
	for seed := range 8 {
		synctest.Test(t, func(t *testing.T) {
			var whole gauge
			r, cases := world(seed, &whole)
			took := finish(t, r, cases)
			want := r.Recorder.(*record)

			// Ctrl-C, again and again.
			rec, stops := &record{}, 0
			for ; ; stops++ {
				r, _ := world(seed, &gauge{})
				r.Recorder = rec
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(dice(int(took/2), seed, stops)))
				err := r.Run(ctx, cases, rec.results())
				cancel()
				if err == nil {
					break
				}
				if !errors.Is(err, context.DeadlineExceeded) {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(want.results(), rec.results()); diff != "" || stops == 0 {
				t.Errorf("seed %d, interrupted %d times:\n%s", seed, stops, diff)
			}

			// kill -9, which leaves no time to save anything more.
			for kill := range 4 {
				var load gauge
				r, _ := world(seed, &load)
				rec := want.killedAfter(dice(len(want.log), seed, "kill", kill))
				r.Recorder = rec
				spared := 0
				for _, trial := range rec.trials() {
					if spared += len(trial.Transcript.Turns); trial.Fault != nil {
						spared++
					}
				}
				finish(t, r, cases)
				if diff := cmp.Diff(want.results(), rec.results()); diff != "" || load.calls != whole.calls-spared {
					t.Errorf("seed %d, kill %d: %d calls, want %d\n%s", seed, kill, load.calls, whole.calls-spared, diff)
				}
			}
		})
	}
}

// Whatever goes wrong, a trial passes only if the agent gave its whole answer
// and a judge passed that very answer on each criterion.
func TestNoFaultsAddUpToAPass(t *testing.T) {
	faults := []error{
		serverError(), errors.New("plain"), context.Canceled, budget.ErrSpent, &ocena.Fault{},
		&ocena.Fault{Unsent: true}, &ocena.Fault{Unsent: true, RetryAfter: time.Second}, &ocena.Fault{Fatal: true},
	}
	passes := 0
	for seed := range 40 {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			rolls, passed := 0, map[string]bool{}
			roll := func(sides int) int {
				mu.Lock()
				defer mu.Unlock()
				rolls++
				return dice(sides, seed, " ", rolls)
			}
			r, rec := newRunner(func(context.Context, ocena.Request) (ocena.Reply, error) {
				time.Sleep(time.Duration(roll(1000)) * time.Millisecond)
				if n := roll(10 + seed); n < len(faults) {
					return ocena.Reply{Output: "ok, but broken off"}, faults[n]
				} else if n == len(faults) {
					panic("boom")
				}
				return ocena.Reply{Output: fmt.Sprint("ok ", roll(1e9))}, nil
			})
			model := judgeFunc(func(_ context.Context, q judge.Question) (ocena.Verdict, error) {
				switch n := roll(10 + seed); {
				case n < 2:
					return verdict("judge", ocena.Pass), faults[roll(len(faults))]
				case n < 6:
					return verdict("judge", []ocena.Outcome{ocena.Error, ocena.Pending, ocena.Skipped, ocena.Fail}[n-2]), nil
				}
				mu.Lock()
				defer mu.Unlock()
				passed[q.Criterion.Name+q.Transcript.Output()] = true
				return verdict("judge", ocena.Pass), nil
			})
			r.Grader.Cheap, r.Grader.Strict, r.Limiter = model, model, throttle.New(throttle.Options{Start: seed})
			cases := suite(12, "polite", "brief")
			cases[0].Input, cases[0].Turns = "", []ocena.Turn{{Input: "a"}, {Input: "b"}}
			for r.Run(t.Context(), cases, rec.results()) != nil {
			}
			if got := rec.tally(); got["pass"]+got["fail"]+got["error"] != len(cases) {
				t.Errorf("seed %d: a finished run has %v", seed, got)
			}
			for _, data := range rec.log {
				trial := decode(data)
				if trial.Outcome != ocena.Pass {
					continue
				}
				passes++
				output := trial.Transcript.Output()
				if trial.Fault != nil || strings.Contains(data, "broken off") || !passed["rubric:1"+output] || !passed["rubric:2"+output] ||
					trial.CaseID == cases[0].ID && len(trial.Transcript.Turns) != 2 {
					t.Errorf("seed %d: a false pass: %s", seed, data)
				}
			}
		})
	}
	if passes < 100 {
		t.Errorf("only %d passes were examined", passes)
	}
}
