// Package check grades a transcript by every expectation that needs no judge.
// No check passes for lack of evidence: where the agent did not report what a
// check needs, the verdict is an error.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ocena"
	"ocena/internal/base/plain"
)

// Func is a check written in Go, run on each whole transcript. A verdict needs
// a Criterion and an Outcome; its layer, grader and cause are filled in.
type Func func(ctx context.Context, c *ocena.Case, t *ocena.Transcript) []ocena.Verdict

// Checker runs checks, and keeps what it compiles for them. It is safe for
// concurrent use.
type Checker struct {
	dir           string
	funcs         []Func
	scriptTimeout time.Duration
	compiled
}

// New returns a Checker whose scripts run in dir, and which adds funcs to every case.
func New(dir string, funcs ...Func) *Checker {
	return &Checker{dir: dir, funcs: funcs, scriptTimeout: time.Minute}
}

// Turn runs the checks written on one turn, counted from 1. They see that turn alone.
func (k *Checker) Turn(ctx context.Context, c *ocena.Case, t *ocena.Transcript, turn int) []ocena.Verdict {
	if turn < 1 || turn > len(c.Turns) || !c.Turns[turn-1].HasFree() {
		return nil
	}
	if turn > len(t.Turns) {
		return missingTurn(turn, turn)
	}
	v := view{Checker: k, c: c, t: t, turn: turn, first: turn, turns: t.Turns[turn-1 : turn], complete: true}
	v.run(ctx, &c.Turns[turn-1].Checks)
	v.budgets(&c.Turns[turn-1].Checks)
	return v.verdicts
}

// Case runs the case's own checks and the suite's defaults on all turns. On a
// conversation that is not complete it gives no passes, and only the failures
// and errors that more turns could not have mended.
func (k *Checker) Case(ctx context.Context, c *ocena.Case, t *ocena.Transcript, complete bool) []ocena.Verdict {
	if complete && len(t.Turns) < max(1, len(c.Turns)) {
		return append(k.Case(ctx, c, t, false), missingTurn(len(t.Turns)+1, 0)...)
	}
	if len(t.Turns) == 0 {
		return nil
	}
	v := view{Checker: k, c: c, t: t, first: 1, turns: t.Turns, complete: complete, verdicts: make([]ocena.Verdict, 0, 4)}
	v.run(ctx, &c.Checks)
	v.budgets(&c.Checks)
	if c.Defaults != nil {
		v.defaults(ctx)
	}
	v.turnBudgets()
	if complete {
		for _, f := range k.funcs {
			v.adopt(f(ctx, c, t))
		}
	}
	return v.verdicts
}

func missingTurn(turn, on int) []ocena.Verdict {
	return []ocena.Verdict{{
		Criterion: "turns", Turn: on, Layer: ocena.LayerText, Outcome: ocena.Error, GradedBy: ocena.ByChecks,
		Cause: "turns:not_reported", Reason: fmt.Sprintf("the transcript ends before turn %d", turn),
	}}
}

// view is the turns that some checks see, and the verdicts on them so far.
type view struct {
	*Checker
	c        *ocena.Case
	t        *ocena.Transcript
	turn     int // whose checks these are; 0 for the case's
	first    int // the number of turns[0]
	turns    []ocena.Exchange
	complete bool
	verdicts []ocena.Verdict

	said []message // filled on first use
}

func (v *view) last() *ocena.Exchange { return &v.turns[len(v.turns)-1] }

func (v *view) run(ctx context.Context, checks *ocena.Checks) {
	v.forbiddenText(checks)
	v.tools(checks)
	if checks.StateUnchanged {
		v.stateUnchanged()
	}
	if !v.complete {
		return
	}
	v.requiredText(checks)
	if checks.MustBeJSON != nil {
		v.mustBeJSON(checks.MustBeJSON)
	}
	if checks.MustCite != nil {
		v.mustCite(checks.MustCite)
	}
	if checks.State != nil {
		v.state(checks.State)
	}
	for _, expression := range checks.JQ {
		v.jq(ctx, expression, checks.Expected)
	}
	if len(checks.Script) > 0 {
		v.script(ctx, checks.Script, checks.Expected)
	}
}

// defaults adds the suite's checks, less the verdicts that the case's own have
// given already. Only equal verdicts are dropped, so no failure can be lost.
func (v *view) defaults(ctx context.Context) {
	checks := *v.c.Defaults
	if slices.Equal(checks.Script, v.c.Script) {
		checks.Script = nil
	}
	own := len(v.verdicts)
	v.run(ctx, &checks)
	added := slices.DeleteFunc(v.verdicts[own:], func(verdict ocena.Verdict) bool {
		return slices.Contains(v.verdicts[:own], verdict)
	})
	v.verdicts = v.verdicts[:own+len(added)]
}

// adopt completes the verdicts of a Func.
func (v *view) adopt(verdicts []ocena.Verdict) {
	for _, verdict := range verdicts {
		verdict.Criterion = cmp.Or(verdict.Criterion, "func")
		verdict.Layer, verdict.GradedBy = cmp.Or(verdict.Layer, ocena.LayerCustom), ocena.ByChecks
		if !slices.Contains([]ocena.Outcome{ocena.Pass, ocena.Fail, ocena.Error}, verdict.Outcome) {
			verdict.Outcome, verdict.Reason = ocena.Error, verdict.Criterion+" gave no pass, fail or error"
		}
		if verdict.Outcome != ocena.Pass {
			verdict.Cause = cmp.Or(verdict.Cause, verdict.Criterion)
		}
		v.verdicts = append(v.verdicts, verdict)
	}
}

// expectation is one thing asked of a view, waiting for its verdict.
type expectation struct {
	view      *view
	layer     ocena.Layer
	criterion string
	cause     string // of a failure
	found     string
}

// expect names an expectation by its key and, for a key that takes a list, its item.
func (v *view) expect(layer ocena.Layer, key, item string) expectation {
	if short := plain.Clip(item, 80); short != item {
		item = short + ocena.Digest([]byte(item))[:8]
	}
	if item != "" {
		key += ":" + item
	}
	return expectation{view: v, layer: layer, criterion: key, cause: key}
}

func (e expectation) give(outcome ocena.Outcome, cause, reason string) {
	e.view.verdicts = append(e.view.verdicts, ocena.Verdict{
		Criterion: e.criterion, Turn: e.view.turn, Layer: e.layer, Outcome: outcome,
		Cause: cause, Reason: reason, GradedBy: ocena.ByChecks, Found: e.found,
	})
}

func (e expectation) pass() {
	if e.view.complete {
		e.give(ocena.Pass, "", "")
	}
}

func (e expectation) fail(format string, args ...any) {
	e.give(ocena.Fail, e.cause, fmt.Sprintf(format, args...))
}

func (e expectation) key() string {
	key, _, _ := strings.Cut(e.criterion, ":")
	return key
}

// broken is the verdict of a check that could not run.
func (e expectation) broken(err error) {
	e.give(ocena.Error, e.key()+":error", err.Error())
}

// unreported is the verdict of a check whose evidence turns[i] lacks.
func (e expectation) unreported(field string, i int) {
	e.give(ocena.Error, field+":not_reported",
		fmt.Sprintf("%s needs %s, which the agent did not report%s; %s", e.key(), field, e.view.in(i), remedies[field]))
}

const orMap = ", or map it with `response` in the agent's settings"

var remedies = map[string]string{
	"tool_calls":   `add "tool_calls" to every reply ([] for none)` + orMap,
	"arguments":    `add "arguments" to every tool call ({} for none)` + orMap,
	"sources":      `add "sources" to every reply ([] for none)` + orMap,
	"usage":        `add "usage" with input_tokens and output_tokens to every reply` + orMap,
	"cost":         `add "cost" in US dollars to every reply, or "usage" and a "model" that has a price` + orMap,
	"latency":      `add "latency", such as "1.5s", to each recorded answer`,
	"state":        `add "state" to every reply` + orMap + ", or set a `state` command there",
	"state_before": "set `initial_state` or a `state` command in the agent's settings, or add \"state_before\" to the reply",
}

// in names turns[i] in a reason, where the view has more than one.
func (v *view) in(i int) string {
	if len(v.turns) == 1 {
		return ""
	}
	return fmt.Sprintf(" in turn %d", v.first+i)
}
