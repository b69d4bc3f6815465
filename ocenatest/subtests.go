package ocenatest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/app"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/summary"
	"ocena/internal/ui/report"
)

// subtest is one that has begun, and waits to be told its result.
type subtest struct {
	finish chan func(*testing.T)
	ended  chan struct{}
}

// begin returns nil if go test does not select the subtest. Only t.Run knows,
// so it is called and left waiting. Unlike with t.Parallel, the caller's
// deferred calls and t.Setenv then work as in any other test.
func begin(t *testing.T, name string) *subtest {
	s, selected := &subtest{make(chan func(*testing.T)), make(chan struct{})}, make(chan struct{})
	go func() {
		defer close(s.ended)
		t.Run(name, func(t *testing.T) {
			close(selected)
			(<-s.finish)(t)
		})
	}()
	select {
	case <-selected:
		return s
	case <-s.ended:
		return nil
	}
}

func (s *subtest) end(finish func(*testing.T)) {
	s.finish <- finish
	<-s.ended
}

func runSubtests(ctx context.Context, t *testing.T, hosted *app.Hosted) {
	t.Helper()
	var ids []string
	var subtests []*subtest
	for _, c := range hosted.Cases() {
		if s := begin(t, c.ID); s != nil {
			ids, subtests = append(ids, c.ID), append(subtests, s)
		}
	}
	if ids == nil {
		t.Skip("no case is selected")
	}
	s, decision, err := hosted.Run(ctx, ids)
	out := printer(t, hosted)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("stopped, as go test was about to time out; raise -timeout")
	}
	if _, keyless := errors.AsType[*app.NeedsJudge](err); keyless {
		err = fmt.Errorf("%w, which in go test is %s=checks-only", err, switchVariable)
	}
	if err != nil {
		out.Block("", "ocenatest: "+err.Error())
		t.Fail()
	}
	if s == nil {
		for _, sub := range subtests {
			sub.end((*testing.T).FailNow)
		}
		return
	}
	for i, sub := range subtests {
		sub.end(func(t *testing.T) { finish(t, hosted, &s.Cases[i], decision.Exit == gate.Holds) })
	}
	out.Printf("%s; gate: %s\n", report.Score(s), strings.Join(decision.Reasons, "; "))
	if decision.Exit != gate.Holds {
		t.Fail()
	}
}

func finish(t *testing.T, hosted *app.Hosted, c *summary.Case, gateHolds bool) {
	out := printer(t, hosted)
	if c.Tried() == 0 {
		out.Printf("%s\n", c.Worst().Reason)
		t.SkipNow()
	}
	if c.Failed+c.Errors == 0 {
		if c.KnownFailure != "" {
			out.Printf("marked known_failure, but passed\n")
		}
		return
	}
	if c.Trials > 1 {
		out.Printf("%d pass, %d fail, %d error of %d trials\n", c.Passed, c.Failed, c.Errors, c.Trials)
	}
	for _, outcome := range []ocena.Outcome{ocena.Fail, ocena.Error} {
		if i := slices.IndexFunc(c.Counted, func(r ocena.Result) bool { return r.Outcome == outcome }); i >= 0 {
			explain(out, hosted, &c.Counted[i])
		}
	}
	switch {
	case c.Errors > 0, c.KnownFailure == "" && !gateHolds:
		t.FailNow()
	case c.KnownFailure != "":
		out.Printf("known failure: %s\n", c.KnownFailure)
	default:
		out.Printf("failed, but the suite reaches its min_pass_rate\n")
	}
	t.SkipNow()
}

// explain shows the whole trial, as no database keeps it for later.
func explain(out *report.Printer, hosted *app.Hosted, r *ocena.Result) {
	out.Printf("%s\n", report.Why(r))
	trial, err := hosted.Trial(r.CaseID, r.N)
	if err != nil {
		return // it never began, as the line above says
	}
	for i := range trial.Verdicts {
		if judgement := trial.Verdicts[i].Judgement; judgement != nil && trial.Verdicts[i].Outcome != ocena.Error {
			judgement.Exchange = nil
		}
	}
	out.Trial(trial)
}

func printer(t *testing.T, hosted *app.Hosted) *report.Printer {
	return &report.Printer{Out: t.Output(), Secrets: hosted.App().Secrets()}
}
