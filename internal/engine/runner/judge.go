package runner

import (
	"errors"
	"slices"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/engine/grade"
	"ocena/internal/parts/llm"
)

// Trials that wait for a judge hold at most roomBytes. A judge's prompt and its
// request are copies of the transcript, and the least that a trial counts for
// still lets every judge run at its highest level.
const (
	roomBytes     = 64 << 20
	minTrialBytes = roomBytes / 256
	copies        = 4
)

// enter waits until there is room to judge t. Leave is nil if t is, or if the
// run ended first.
func (x *run) enter(t *ocena.Trial) (leave func()) {
	if t == nil {
		return nil
	}
	bytes := 0
	if t.Transcript != nil {
		for i := range t.Transcript.Turns {
			turn := &t.Transcript.Turns[i]
			bytes += len(turn.Input) + size(&turn.Reply)
		}
	}
	weight := int64(min(max(copies*bytes, minTrialBytes), roomBytes))
	if x.room.Acquire(x.judging, weight) != nil {
		return nil
	}
	return func() { x.room.Release(weight) }
}

// size is the bytes of a reply's bulk.
func size(reply *ocena.Reply) int {
	bytes := len(reply.Output)
	for _, call := range reply.ToolCalls {
		bytes += len(call.Arguments) + len(call.Result)
	}
	return bytes
}

// judge takes a saved trial up the ladder, and saves what was learned.
func (x *run) judge(j job, t *ocena.Trial) {
	if x.graded(j, t, func() error { return x.Grader.Judge(x.judging, j.c, t) }) && t.Outcome != ocena.Pending {
		x.report(Ended, &t.Result)
	}
}

// graded has the judges work on a trial, and reports whether it was then saved.
func (x *run) graded(j job, t *ocena.Trial, work func() error) bool {
	verdicts, outcome := len(t.Verdicts), t.Outcome
	err := work()
	if (len(t.Verdicts) != verdicts || t.Outcome != outcome) && !x.save(t) {
		return false
	}
	if x.audits() {
		x.audit.Observe(t)
	}
	switch {
	case errors.Is(err, llm.ErrDeferred) && x.Flush != nil:
		j.cheap = errors.Is(err, grade.ErrCheapDeferred)
		x.mu.Lock()
		x.deferred = append(x.deferred, j)
		x.mu.Unlock()
	case err != nil:
		x.stop(err)
	}
	return true
}

func (x *run) audits() bool {
	return x.Grader.Cheap != nil && x.Grader.Strict != nil && !x.Grader.ChecksOnly
}

// finishJudging alternates batches, the ladder and the audit until no question
// is left. A batch can take a day, so the audit shares the ladder's later ones.
func (x *run) finishJudging() {
	for x.going.Err() == nil {
		waiting := x.deferred
		x.deferred = nil
		var err error
		if len(waiting) > 0 {
			x.announce(Flushing, len(waiting))
			err = x.Flush(x.going)
		}
		// One judge may be out of money while another's replies are paid for.
		if err != nil && !errors.Is(err, budget.ErrSpent) {
			x.stop(err)
			return
		}
		for _, j := range waiting {
			if !j.audit {
				x.revisit(j, func(t *ocena.Trial) { x.judge(j, t) })
			}
		}
		x.pool.wait()
		// A sample drawn from only some of the passes would move, and be paid for in vain.
		more := slices.ContainsFunc(x.deferred, func(j job) bool { return j.cheap }) ||
			x.auditRound(slices.ContainsFunc(waiting, func(j job) bool { return j.audit }))
		switch {
		case len(x.deferred) > 0 && err != nil:
			x.stop(err)
		case len(x.deferred) == 0 && !more:
			return
		}
	}
}

// auditRound reports whether there was anything to audit. A round that has
// begun is taken up again after each batch.
func (x *run) auditRound(begun bool) bool {
	if !x.audits() || x.going.Err() != nil {
		return false
	}
	picks := x.audit.Next(x.Flush != nil)
	if len(picks) == 0 {
		return false
	}
	if !begun {
		x.announce(Auditing, len(picks))
	}
	for _, pick := range picks {
		j := job{c: x.ledger.find(pick.CaseID), n: pick.N, audit: true}
		x.revisit(j, func(t *ocena.Trial) {
			before := t.Outcome
			saved := x.graded(j, t, func() error { return x.Grader.Audit(x.judging, j.c, t, pick.Criteria) })
			switch {
			case !saved:
			case t.Outcome != before:
				x.report(Overturned, &t.Result)
			default: // its cost has changed
				x.mu.Lock()
				x.ledger.note(&t.Result)
				x.mu.Unlock()
			}
		})
	}
	x.pool.wait()
	return true
}

// revisit loads a saved trial and starts work on it, once there is room.
func (x *run) revisit(j job, work func(*ocena.Trial)) {
	if x.going.Err() != nil {
		return
	}
	t := x.load(j.c, j.n)
	if leave := x.enter(t); leave != nil {
		x.pool.do(func() {
			defer leave()
			work(t)
		})
	}
}
