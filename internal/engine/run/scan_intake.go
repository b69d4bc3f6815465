package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/base/plain"
	"ocena/internal/engine/grade"
	"ocena/internal/parts/traces/traffic"
)

// HiddenID begins the id of a case whose trace has personal data in its own.
const HiddenID = "hidden-"

// longestID is well within what a database takes as a key.
const longestID = 200

// noteRunes is how much of a trace's request its case holds, for lists.
const noteRunes = 100

// intake makes cases and trials of traces.
type intake struct {
	*execution
	// like is the case that stands for any trace.
	like *ocena.Case
	// earlier is nil where grading again is free.
	earlier *earlierScans
}

type storedTrace struct {
	traceID string
	c       ocena.Case
	result  ocena.Result
	kept    bool
	place   int
}

// unknownReply stands for the reply to a message that a request only repeats.
const unknownReply = "[the trace does not hold this reply]"

// conversation redacts a session's turns together: a name that one gives away may stand alone in the next.
func (in *intake) conversation(ctx context.Context, turns []traffic.Waiting) (stored []storedTrace, err error) {
	readings, err := in.sample.Load(turns)
	if err != nil {
		return nil, err
	}
	var whole ocena.Transcript
	for _, input := range readings[0].History {
		whole.Turns = append(whole.Turns, ocena.Exchange{Input: input})
	}
	for i := range min(len(whole.Turns), len(readings[0].HistoryAttachments)) {
		whole.Turns[i].Attachments = readings[0].HistoryAttachments[i]
	}
	history := len(whole.Turns)
	var private []pii.Private
	for i := range readings {
		whole.Turns = append(whole.Turns, readings[i].Exchange)
		private = append(private, readings[i].Private...)
	}
	shared := ocena.Case{Context: readings[0].Context}
	policy := in.request.Traces.Policy
	scope := policy.Apply(&shared, &whole, private...)
	for i := range whole.Turns {
		policy.Withhold(&whole.Turns[i])
	}

	before := whole.Turns[:history:history]
	for i := range before {
		before[i].Output = unknownReply
	}
	for i := range readings {
		trace := grade.Trace{Reading: &readings[i], Redacted: whole.Turns[history+i], Scope: scope}
		if turns[i].Place > 0 {
			c := in.caseOf(trace, before)
			c.Context = shared.Context
			if i > 0 {
				c.Context = scope.JSON(trace.Context)
			}
			one, err := in.trace(ctx, &c, trace, before)
			if err != nil {
				return nil, err
			}
			one.place = turns[i].Place
			stored = append(stored, one)
		}
		if trace.Redacted.Input != "" {
			before = append(before, in.background(trace.Redacted))
		}
	}
	return stored, nil
}

// background is what later turns keep of one. Only a judge reads more than its words.
func (in *intake) background(turn ocena.Exchange) ocena.Exchange {
	if in.judges == nil {
		return ocena.Exchange{Input: turn.Input, Reply: ocena.Reply{Output: turn.Output}}
	}
	// What they took counts for their own traces.
	turn.Latency, turn.Usage, turn.Cost = 0, nil, nil
	return turn
}

// caseOf puts the criteria on the last turn, so that a judge sees the earlier ones and grades only the trace.
func (in *intake) caseOf(trace grade.Trace, before []ocena.Exchange) ocena.Case {
	c := *in.like
	c.ID = traffic.Reference(trace.Trace, trace.Scope)
	if c.ID != trace.Trace || len(c.ID) > longestID || strings.HasPrefix(c.ID, HiddenID) {
		c.ID = HiddenID + ocena.Digest([]byte(trace.Trace))
	}
	c.Note = plain.Clip(trace.Redacted.Input, noteRunes)
	if trace.Environment != "" {
		c.Tags = []string{trace.Environment}
	}
	c.Rubric = slices.Clone(c.Rubric)
	for i, text := range c.Rubric {
		c.Rubric[i] = trace.Scope.Text(text)
	}
	if len(before) == 0 || len(c.Criteria()) == 0 {
		return c
	}
	for i := range before {
		c.Turns = append(c.Turns, ocena.Turn{Input: plain.Clip(before[i].Input, noteRunes)})
	}
	c.Turns = append(c.Turns, ocena.Turn{Input: c.Note, Checks: c.Checks})
	c.Checks = ocena.Checks{}
	return c
}

// trace saves one trace's trial, settled or ready for the judges.
func (in *intake) trace(
	ctx context.Context, c *ocena.Case, trace grade.Trace, before []ocena.Exchange,
) (storedTrace, error) {
	t := &ocena.Trial{Result: ocena.Result{CaseID: c.ID, N: 1}}
	if trace.Input != "" || trace.Output != "" {
		t.Transcript = &ocena.Transcript{Turns: append(slices.Clone(before), trace.Redacted)}
		t.Transcript.Redacted = trace.Scope.Replaced()
	}
	key := in.earlier.key(trace.Reading)
	kept, err := in.earlier.keep(ctx, key, c, t)
	switch {
	case err != nil:
		return storedTrace{}, err
	case trace.Skip != nil:
		message := string(trace.Skip.Reason) + "; " + trace.Scope.Text(trace.Skip.Hint)
		t.Fault = &ocena.Fault{Cause: grade.TraceCause(trace.Skip.Reason), Message: message}
	case !kept:
		in.runner.Grader.CheckTrace(ctx, c, trace, t)
	}
	in.runner.Grader.Check(ctx, c, t)
	if err := errors.Join(ctx.Err(), in.storage.Save(t), in.earlier.note(key)); err != nil {
		return storedTrace{}, err
	}
	if t.Outcome == ocena.Pass {
		c.Context = nil // only a draft needs it
	}
	return storedTrace{traceID: trace.Trace, c: *c, result: t.Result, kept: kept}, nil
}
