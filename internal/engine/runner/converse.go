package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/throttle"
)

// converse puts the case to the agent in a fresh session, and fills in the
// trial's transcript. An error that is no *ocena.Fault has cut the trial off.
func (x *run) converse(c *ocena.Case, t *ocena.Trial, slot *throttle.Slot) error {
	t.Transcript = &ocena.Transcript{}
	id := sessionID()
	var session ocena.Session
	if err := guard("agent", func() (err error) {
		session, err = x.Agent.Open(x.ctx, c, ocena.Environment{SessionID: id})
		return err
	}); err != nil {
		return err
	}
	// What was answered stands, however the session ends.
	defer func() { _ = guard("agent", session.Close) }()

	req := ocena.Request{Context: c.Context}
	if c.Conversation() {
		req.SessionID, req.Messages = id, []ocena.Message{}
	}
	// A graceful stop ends the wait for a first turn, but lets a conversation finish.
	for waiting := x.going; ; waiting = x.ctx {
		input, done, err := x.nextInput(c, t)
		if done || err != nil {
			return err
		}
		req.Input = input
		reply, err := x.send(waiting, slot, session, req)
		if err != nil {
			return err
		}
		t.Transcript.Turns = append(t.Transcript.Turns, ocena.Exchange{Input: input, Reply: reply})
		// The last turn is checked with the case, once the transcript is whole.
		if len(t.Transcript.Turns) < len(c.Turns) && !x.Grader.Turn(x.ctx, c, t) {
			if slices.ContainsFunc(t.Verdicts, func(v ocena.Verdict) bool { return v.Outcome == ocena.Error }) {
				return x.ctx.Err() // the error may be that of a script cut off
			}
			return nil
		}
		if c.Conversation() {
			req.Messages = append(slices.Clip(req.Messages),
				ocena.Message{Role: "user", Content: input}, ocena.Message{Role: "assistant", Content: reply.Output})
		}
	}
}

func (x *run) nextInput(c *ocena.Case, t *ocena.Trial) (input string, done bool, err error) {
	said := len(t.Transcript.Turns)
	switch {
	case said < len(c.Turns):
		return c.Turns[said].Input, false, nil
	case said == 0 && (c.Input != "" || c.User == nil):
		return c.Input, false, nil
	case c.User == nil:
		return "", true, nil
	case x.User == nil:
		return "", false, &ocena.Fault{Cause: "user:missing", Message: "the case has a simulated user, but no simulator is configured"}
	}
	err = guard("user", func() (err error) {
		var cost ocena.Cost
		input, done, cost, err = x.User.Next(x.ctx, c, t.Transcript)
		t.UserCost = t.UserCost.Add(cost)
		return err
	})
	return input, done, err
}

// send gets one reply. Only waiting ends with the given context.
func (x *run) send(waiting context.Context, slot *throttle.Slot, session ocena.Session, req ocena.Request) (reply ocena.Reply, err error) {
	if x.Budget != nil {
		settle, err := x.Budget.Reserve(waiting)
		if err != nil {
			return reply, err
		}
		defer func() { settle(reply.Cost, err == nil) }()
	}
	err = slot.Send(waiting, func(context.Context) error {
		return guard("agent", func() (err error) {
			start := time.Now()
			if reply, err = session.Send(x.ctx, req); reply.Latency == 0 {
				// Zero would mean "not reported", and coarse clocks can give it.
				reply.Latency = ocena.Duration(max(time.Since(start), 1))
			}
			slot.Weigh(size(&reply))
			return err
		})
	})
	x.price(&reply)
	return reply, err
}

// guard turns a panic or a plain error into a fault of the named part.
func guard(part string, call func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &ocena.Fault{Cause: part + ":panic", Message: fmt.Sprintf("the %s panicked: %v", part, p), Detail: string(debug.Stack())}
		}
	}()
	if err = call(); err == nil || errors.Is(err, budget.ErrSpent) {
		return err
	}
	fault := ocena.Fault{Message: err.Error()}
	if given, ok := errors.AsType[*ocena.Fault](err); ok {
		fault = *given
	}
	fault.Cause = cmp.Or(fault.Cause, part+":error")
	return &fault
}

// sessionID is a random UUID, since some servers accept nothing else.
func sessionID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	s := hex.EncodeToString(b[:])
	return s[:8] + "-" + s[8:12] + "-" + s[12:16] + "-" + s[16:20] + "-" + s[20:]
}
