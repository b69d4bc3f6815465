package runner

import (
	"errors"
	"fmt"

	"ocena"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/grade"
)

// answer gets the job's transcript, checks it and saves it. It returns the
// trial if that is then left for the judges.
func (x *run) answer(j job, slot *throttle.Slot) *ocena.Trial {
	var t *ocena.Trial
	if j.saved {
		if t = x.load(j.c, j.n); t == nil {
			return nil
		}
		switch {
		case t.Fault != nil && t.Fault.Fatal: // a bad key says nothing about the agent
			t = nil
		case t.Ungraded():
			return t
		case t.Outcome != ocena.Pending:
			x.report(Ended, &t.Result)
			return nil
		}
	}
	if t == nil {
		if t = x.obtain(j, slot); t == nil {
			return nil
		}
		if t.Outcome == ocena.Pending && t.Fault == nil && scripted(j.c) {
			if grade.Measure(t); !x.save(t) {
				return nil
			}
		}
	}
	if t.Outcome != ocena.Skipped {
		x.Grader.Check(x.ctx, j.c, t)
	}
	switch {
	case !x.save(t):
	case t.Outcome == ocena.Pending:
		return t
	default:
		x.report(Ended, &t.Result)
	}
	return nil
}

// obtain returns a trial with its transcript, or nil if it was cut off.
func (x *run) obtain(j job, slot *throttle.Slot) *ocena.Trial {
	if x.Grader.Skips(j.c) {
		return grade.Skip(j.c, j.n)
	}
	t := &ocena.Trial{Result: ocena.Result{CaseID: j.c.ID, N: j.n, Role: j.role, Causes: []string{}}}
	var err error
	if x.Recorded != nil {
		err = x.replay(j.c, t)
	} else {
		err = x.converse(j.c, t, slot)
	}
	fault, isFault := errors.AsType[*ocena.Fault](err)
	switch {
	case err == nil:
	case x.ctx.Err() != nil: // an interruption is not the agent's fault
		return nil
	case !isFault:
		x.stop(err)
		return nil
	default:
		if t.Fault = fault; fault.Fatal {
			x.stop(fault)
		}
	}
	return t
}

func (x *run) replay(c *ocena.Case, t *ocena.Trial) error {
	recorded, err := x.Recorded(c, t.N)
	if err != nil {
		return fmt.Errorf("reading trial %d of %s: %w", t.N, c.ID, err)
	}
	t.Transcript, t.Fault, t.UserCost = recorded.Transcript, recorded.Fault, recorded.UserCost
	if t.Transcript != nil {
		for i := range t.Transcript.Turns {
			x.price(&t.Transcript.Turns[i].Reply)
		}
	}
	return nil
}

func (x *run) price(reply *ocena.Reply) {
	if reply.Cost == nil && reply.Usage != nil && x.Price != nil {
		if cost := x.Price(reply.Model, *reply.Usage); !cost.Unknown {
			reply.Cost = &cost.USD
		}
	}
}

// scripted reports whether checking the case may run a command, which can take
// long enough for the answer to be worth saving first.
func scripted(c *ocena.Case) bool {
	return len(c.Script) > 0 || c.Defaults != nil && len(c.Defaults.Script) > 0 ||
		len(c.Turns) > 0 && len(c.Turns[len(c.Turns)-1].Script) > 0
}
