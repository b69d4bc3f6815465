package runner

import (
	"errors"
	"iter"

	"ocena"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/source"
	"ocena/internal/parts/check"
)

// Here answers trials in this process, from a source.
func Here(from source.Source) Place { return here{from} }

type here struct{ source source.Source }

// start begins each task once the source has room for it, so that there are
// never more goroutines than trials in flight.
func (h here) start(x *execution, tasks iter.Seq[task]) {
	for next := range tasks {
		slot, err := h.source.Acquire(x.starting)
		if err != nil {
			x.stop(err)
			return
		}
		x.pool.do(func() { x.carryOut(next, slot) })
	}
}

// carryOut takes one trial as far as it can go.
func (x *execution) carryOut(k task, slot source.Slot) {
	t := x.answerAndCheck(k, slot)
	// The slot is kept until the judges have room, or answers would pile up.
	leave := x.enter(t)
	slot.Release()
	if leave != nil {
		defer leave()
		x.judge(k, t)
	}
}

// answerAndCheck returns the saved trial if that is left for the judges.
func (x *execution) answerAndCheck(k task, slot source.Slot) *ocena.Trial {
	if !k.saved {
		return x.check(k.c, x.answer(k, slot))
	}
	t := x.load(k.c, k.n)
	switch {
	case t == nil, t.Ungraded():
		return t
	case metFatalFault(t):
		return x.check(k.c, x.answer(k, slot))
	case t.Outcome == ocena.Pending:
		return x.check(k.c, t)
	}
	x.report(Ended, &t.Result)
	return nil
}

// metFatalFault marks the one outcome that a resume asks the agent about again:
// a bad key or a spent quota says nothing about the agent.
func metFatalFault(t *ocena.Trial) bool { return t.Fault != nil && t.Fault.Fatal }

// answer returns a trial with its transcript, or nil if it was cut off.
func (x *execution) answer(k task, slot source.Slot) *ocena.Trial {
	if x.Grader.Skips(k.c) {
		return grade.Skip(k.c, k.n)
	}
	t := &ocena.Trial{Result: ocena.Result{CaseID: k.c.ID, N: k.n, Role: k.role, Causes: []string{}}}
	err := slot.Answer(x.ctx, x.starting, k.c, t)
	fault, isFault := errors.AsType[*ocena.Fault](err)
	switch {
	case err != nil && x.ctx.Err() != nil: // an interruption is not the agent's fault
		return nil
	case isFault:
		t.Fault = fault
		if fault.Fatal {
			x.stop(fault)
		}
	case err != nil:
		x.stop(err)
		return nil
	}
	// A script, or a workspace's tests, can take long enough for the answer to be worth saving first.
	if t.Fault == nil && (check.Scripts(k.c) != nil || k.c.Workspace != "") {
		grade.Measure(t)
		if !x.save(t) {
			return nil
		}
	}
	return t
}

// check runs the free checks and saves the trial. It returns it if the judges come next.
func (x *execution) check(c *ocena.Case, t *ocena.Trial) *ocena.Trial {
	if t == nil {
		return nil
	}
	if t.Outcome != ocena.Skipped {
		x.Grader.Check(x.ctx, c, t)
	}
	if !x.save(t) {
		return nil
	}
	if t.Outcome == ocena.Pending {
		return t
	}
	x.report(Ended, &t.Result)
	return nil
}
