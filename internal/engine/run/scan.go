package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/base/plain"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/grade"
	"ocena/internal/parts/store"
	"ocena/internal/parts/traces/traffic"
)

// ErrNoTraces is what a scan meets in a source that has none for it.
var ErrNoTraces = errors.New("no trace was found, so nothing was measured")

// HiddenID begins the id of a case whose trace has personal data in its own.
const HiddenID = "hidden-"

// longestID is well within what a database takes as a key.
const longestID = 200

// noteRunes is how much of a trace's request its case holds, for lists.
const noteRunes = 100

// readTraces comes before the run is stored, so a source that fails halfway leaves nothing that could pass.
func (x *execution) readTraces(ctx context.Context) (err error) {
	if x.request.Traces == nil {
		return nil
	}
	x.sample, err = x.request.Traces.Sample(ctx, x.request.Scan.Sample)
	if err != nil {
		return err
	}
	x.onClose(x.sample.Close)
	switch drawn := x.sample.Drawn; {
	case drawn == 0:
		return gate.NotMeasured(ErrNoTraces)
	case drawn > ocena.MaxTrials:
		return fmt.Errorf("there are %d traces, over the limit of %d; take a part with --sample or --since", drawn, ocena.MaxTrials)
	}
	return nil
}

// storeTraces checks, redacts and saves every trace before a judge is asked about any.
// So a resume needs only the database, and a spent budget leaves no free check undone.
func (x *execution) storeTraces(ctx context.Context) error {
	if x.sample == nil {
		return nil
	}
	in := &intake{execution: x, like: &x.Spec.cases[0], earlier: x.earlierScans()}
	scanned := &store.Scanned{Found: x.sample.Found, Internal: x.sample.Internal}
	x.cases = make([]ocena.Case, x.sample.Drawn)
	x.saved = make([]ocena.Result, x.sample.Drawn)
	x.hiddenIDs = map[string]string{}
	err := traffic.InOrder(ctx, x.sample.Turns, func(turns []traffic.Waiting) ([]storedTrace, error) {
		return in.conversation(ctx, turns)
	}, func(stored []storedTrace) error {
		for i := range stored {
			s := &stored[i]
			x.cases[s.place-1] = s.c
			x.saved[s.place-1] = s.result
			if s.c.ID != s.traceID {
				x.hiddenIDs[s.c.ID] = s.traceID
			}
			if s.kept {
				scanned.Kept++
			}
		}
		return nil
	})
	x.sample.Turns = nil // much memory, and of no more use
	if err == nil {
		x.record.Scanned = scanned
		err = x.storage.store().SetCases(ctx, x.record, x.cases)
	}
	if err != nil {
		return gate.NotMeasured(err)
	}
	return nil
}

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
func (in *intake) trace(ctx context.Context, c *ocena.Case, trace grade.Trace, before []ocena.Exchange) (storedTrace, error) {
	t := &ocena.Trial{Result: ocena.Result{CaseID: c.ID, N: 1}}
	if trace.Input != "" || trace.Output != "" {
		t.Transcript = &ocena.Transcript{Turns: append(slices.Clone(before), trace.Redacted), Redacted: trace.Scope.Replaced()}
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
