package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ocena"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/source"
	"ocena/internal/parts/judge"
	"ocena/internal/testenv"
)

func TestRequestsHoldOnlyWhatTheCaseNeeds(t *testing.T) {
	var sent []string
	r, _ := newRunner(func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		if len(req.SessionID) == 36 {
			req.SessionID = "uuid"
		}
		data, err := json.Marshal(req)
		sent = append(sent, string(data))
		return ocena.Reply{Output: "ok"}, err
	})
	r.Limiter = throttle.New(throttle.Options{Concurrency: 1})
	cases := suite(2)
	cases[0].Input = "what is {{ total }} or {# x?"
	cases[1].Input, cases[1].Turns, cases[1].Context = "", []ocena.Turn{{Input: "a"}, {Input: "b"}}, json.RawMessage(`1`)
	finish(t, r, cases)
	want := []string{
		`{"input":"what is {{ total }} or {# x?"}`,
		`{"input":"a","context":1,"session_id":"uuid","messages":[]}`,
		`{"input":"b","context":1,"session_id":"uuid","messages":[{"role":"user","content":"a"},{"role":"assistant","content":"ok"}]}`,
	}
	if !slices.Equal(sent, want) {
		t.Errorf("sent\n%s", strings.Join(sent, "\n"))
	}
}

func TestParallelConversationsNeverCross(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var codes sync.Map
		var load gauge
		r, rec := newRunner(load.around(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
			time.Sleep(time.Duration(500+dice(500, req.SessionID, req.Input)) * time.Millisecond)
			if code, ok := strings.CutPrefix(req.Input, "my code is "); ok {
				if _, used := codes.LoadOrStore(req.SessionID, code); used {
					return ocena.Reply{}, errors.New("the session is not fresh")
				}
				return ocena.Reply{Output: "noted"}, nil
			}
			code, _ := codes.Load(req.SessionID)
			return ocena.Reply{Output: fmt.Sprint(code, "; ", req.Messages[0].Content)}, ctx.Err()
		}))
		cases := make([]ocena.Case, 200)
		for i := range cases {
			want := fmt.Sprintf("%d; my code is %d", i, i)
			cases[i] = ocena.Case{ID: fmt.Sprint(i), Repeat: 3, Turns: []ocena.Turn{
				{Input: fmt.Sprint("my code is ", i)}, {Input: "which code?", Checks: ocena.Checks{Equals: &want}},
			}}
		}
		finish(t, r, cases)
		rec.want(t, map[string]int{"pass": 600})
		if load.peak != throttle.DefaultMax {
			t.Errorf("%d conversations ran at once", load.peak)
		}
	})
}

func TestAFailedTurnEndsTheTrial(t *testing.T) {
	var load gauge
	r, rec := newRunner(load.around(says("no", 0)))
	finish(t, r, []ocena.Case{{ID: "a", Turns: []ocena.Turn{{Input: "1"}, {Input: "2", Checks: suite(1)[0].Checks}, {Input: "3"}}}})
	if got := rec.trials()[0]; got.Outcome != ocena.Fail || load.calls != 2 || len(got.Transcript.Turns) != 2 {
		t.Errorf("%+v after %d calls", got.Result, load.calls)
	}
}

func TestRepeatsAreRealCalls(t *testing.T) {
	var calls atomic.Int32
	r, rec := newRunner(func(context.Context, ocena.Request) (ocena.Reply, error) {
		return ocena.Reply{Output: []string{"ok", "no"}[calls.Add(1)%2]}, nil
	})
	cases := suite(1)
	cases[0].Repeat = 4
	finish(t, r, cases)
	rec.want(t, map[string]int{"pass": 2, "fail": 2})
}

func TestAnAgentsFaultIsAnErrorAndIsNotChecked(t *testing.T) {
	for cause, fail := range map[string]func() error{
		"agent:http_500": func() error { return fmt.Errorf("wrapped: %w", serverError()) },
		"agent:error":    func() error { return context.DeadlineExceeded },
		"agent:panic":    func() error { panic("boom") },
	} {
		var load gauge
		r, rec := newRunner(load.around(func(context.Context, ocena.Request) (ocena.Reply, error) { return ocena.Reply{Output: "half"}, fail() }))
		finish(t, r, []ocena.Case{{ID: "a", Input: "hi", Checks: ocena.Checks{MustNotInclude: []string{"refund"}}}})
		got := rec.trials()[0]
		if got.Outcome != ocena.Error || !slices.Equal(got.Causes, []string{cause}) || len(got.Verdicts) > 0 || load.calls != 1 {
			t.Errorf("%s: %+v after %d calls", cause, got, load.calls)
		}
	}
}

func TestWaitingIsNotLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		r, rec := newRunner(func(ctx context.Context, req ocena.Request) (ocena.Reply, error) {
			if calls.Add(1) <= 2 {
				return ocena.Reply{}, &ocena.Fault{Unsent: true, RetryAfter: 30 * time.Second}
			}
			return says("ok", time.Second)(ctx, req)
		})
		r.Limiter = throttle.New(throttle.Options{Concurrency: 2, RPM: 6})
		finish(t, r, suite(10))
		rec.want(t, map[string]int{"pass": 10})
		for _, got := range rec.results() {
			if got.Latency != time.Second {
				t.Errorf("%s took %s", got.CaseID, got.Latency)
			}
		}
	})
}

func TestRepliesArePricedWhereTheyGiveNoCost(t *testing.T) {
	usage := &ocena.Usage{Input: 3}
	replies := map[string]ocena.Reply{
		"c0000": {Model: "known", Usage: usage}, "c0001": {Model: "known", Usage: usage, Cost: new(1.0)},
		"c0002": {Model: "new", Usage: usage}, "c0003": {Model: "known"},
	}
	r, rec := newRunner(func(_ context.Context, req ocena.Request) (ocena.Reply, error) { return replies[req.Input], nil })
	r.Price = func(model string, u ocena.Usage) ocena.Cost {
		return ocena.Cost{USD: float64(u.Input), Unknown: model != "known"}
	}
	finish(t, r, suite(4))
	for i, want := range []string{"$3.00", "$1.00", "unknown", "unknown"} {
		if got := rec.results()[i].AgentCost.String(); got != want {
			t.Errorf("reply %d costs %s, want %s", i, got, want)
		}
	}
}

// talker is a simulated user who is done after so many turns, or then fails.
type talker struct {
	turns int
	err   error
}

func (u talker) Next(_ context.Context, _ *ocena.Case, t *ocena.Transcript) (string, bool, ocena.Cost, error) {
	if len(t.Turns) >= u.turns {
		return "", u.err == nil, ocena.Cost{USD: 1}, u.err
	}
	return fmt.Sprint("more ", len(t.Turns)), false, ocena.Cost{USD: 1}, nil
}

func TestSimulatedUser(t *testing.T) {
	for name, tc := range map[string]struct {
		user  source.Simulator
		input string
		want  string
	}{
		"opens":           {talker{turns: 2}, "", "pass [] [more 0 more 1] $3.00"},
		"is given a line": {talker{turns: 2}, "hi", "pass [] [hi more 1] $2.00"},
		"says nothing":    {talker{}, "", "error [transcript:empty] [] $1.00"},
		"breaks":          {talker{1, errors.New("no")}, "hi", "error [user:error] [hi] $1.00"},
		"is missing":      {nil, "hi", "error [user:missing] [hi] $0.00"},
	} {
		r, rec := newRunner(says("ok", 0))
		r.User = tc.user
		cases := suite(1)
		cases[0].Input, cases[0].User = tc.input, &ocena.User{Goal: "a refund"}
		finish(t, r, cases)
		trial := rec.trials()[0]
		var inputs []string
		for _, turn := range trial.Transcript.Turns {
			inputs = append(inputs, turn.Input)
		}
		if got := fmt.Sprint(trial.Outcome, " ", trial.Causes, inputs, trial.JudgeCost); got != tc.want {
			t.Errorf("the user %s: %s, want %s", name, got, tc.want)
		}
	}
}

func TestTheTranscriptIsSavedBeforeAnythingSlow(t *testing.T) {
	script := []string{testenv.Program(t, "echo"), "pass"}
	for name, tc := range map[string]struct {
		c    ocena.Case
		want string
	}{
		"instant checks": {suite(1)[0], "[pass]"},
		"a judge":        {suite(1, "polite")[0], "[ pass]"},
		"a script":       {ocena.Case{ID: "a", Input: "hi", Checks: ocena.Checks{Script: script}}, "[ pass]"},
		"a turn's":       {ocena.Case{ID: "a", Turns: []ocena.Turn{{Input: "hi", Checks: ocena.Checks{Script: script}}}}, "[ pass]"},
	} {
		r, rec := newRunner(says("ok", 0))
		r.Grader.Strict = judgeFunc(func(ctx context.Context, _ judge.Question) (ocena.Verdict, error) {
			saved, err := rec.Load(ctx, tc.c.ID, 1)
			if saved == nil || saved.Transcript.Output() != "ok" {
				t.Errorf("%s: the judge was asked before the answer was saved", name)
			}
			return verdict("strict", ocena.Pass), err
		})
		finish(t, r, []ocena.Case{tc.c})
		var outcomes []ocena.Outcome
		for _, data := range rec.log {
			outcomes = append(outcomes, decode(data).Outcome)
		}
		if fmt.Sprint(outcomes) != tc.want {
			t.Errorf("%s: saved as %q", name, outcomes)
		}
	}
}

type recording func(*ocena.Case, int) (*ocena.Trial, error)

func (recording) Count(string) int { return 1 }

func (r recording) Trial(_ context.Context, c *ocena.Case, n int) (*ocena.Trial, error) {
	return r(c, n)
}

func replaying(r recording) runner.Place { return runner.Here(source.Recorded(r, nil)) }

func TestRecordedTrialsAreGradedAfresh(t *testing.T) {
	r, rec := newRunner(nil)
	r.Place = replaying(func(c *ocena.Case, n int) (*ocena.Trial, error) {
		if c.ID == "c0001" {
			return nil, &ocena.Fault{Cause: "answers:missing"}
		}
		return &ocena.Trial{
			Result:     ocena.Result{Outcome: ocena.Pass},
			Verdicts:   []ocena.Verdict{{Outcome: ocena.Pass}},
			Transcript: &ocena.Transcript{Turns: []ocena.Exchange{{Reply: ocena.Reply{Output: []string{"ok", "no"}[n-1]}}}},
		}, nil
	})
	cases := suite(2)
	cases[0].Repeat = 2
	finish(t, r, cases)
	rec.want(t, map[string]int{"pass": 1, "fail": 1, "error": 1})

	r.Place = replaying(func(*ocena.Case, int) (*ocena.Trial, error) { return nil, errFull })
	if err := r.Run(t.Context(), cases, nil); !errors.Is(err, errFull) {
		t.Errorf("an unreadable source gave %v", err)
	}
}

func TestASkippedCaseIsNotPutToTheAgent(t *testing.T) {
	var load gauge
	r, rec := newRunner(load.around(says("ok", 0)))
	r.Grader.ChecksOnly = true
	cases := suite(2, "polite")
	cases[0].MustInclude = nil
	finish(t, r, cases)
	rec.want(t, map[string]int{"pass": 1, "skipped": 1})
	if load.calls != 1 {
		t.Errorf("%d calls", load.calls)
	}
}

func TestATrialDeliveredTwiceCallsTheAgentOnce(t *testing.T) {
	var load gauge
	r, rec := newRunner(load.around(says("ok", 0)))
	r.Grader.Strict = rules("strict", ocena.Pass, 0)
	c := &suite(1, "polite")[0]
	if err := r.Try(t.Context(), r.Recorder, c, 1, ocena.Counted, nil); err != nil {
		t.Fatal(err)
	}
	for saves := 1; saves <= 2; saves++ {
		left := rec.killedAfter(saves)
		r.Recorder = left
		if err := r.Try(t.Context(), r.Recorder, c, 1, ocena.Counted, &left.results()[0]); err != nil || load.calls != 1 {
			t.Errorf("after %d saves: %v, and %d calls", saves, err, load.calls)
		}
		left.want(t, map[string]int{"pass": 1})
	}
}
