package runner

import (
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/throttle"
)

// suspect is a trial that ocena's own load may have spoiled. It is saved as it
// ended, and stays so until a fresh attempt takes its place. A kill can thus
// leave an error or a failure standing, but never lose one.
type suspect struct {
	job
	result ocena.Result
	slot   *throttle.Slot
	slow   bool
}

// suspect sets the trial aside for replaceSpoiled, if it may be spoiled.
func (x *run) suspect(j job, t *ocena.Trial, slot *throttle.Slot) bool {
	if x.alone || j.replaces || !slot.Raised() {
		return false
	}
	// Any other failure would stand at every level, and must get no second chance.
	slow := t.Outcome == ocena.Fail && !slices.ContainsFunc(t.Causes, func(cause string) bool { return !strings.HasPrefix(cause, "max_latency") })
	if !slow && (t.Fault == nil || !t.Fault.Overload) {
		return false
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.suspects = append(x.suspects, suspect{j, t.Result, slot, slow})
	return true
}

// replaceSpoiled runs spoiled trials afresh, at the safe level, once no other
// trial is with the agent. Each attempt adds to the evidence: if faults do not
// vanish at that level, they are the agent's own, and the rest stand.
func (x *run) replaceSpoiled() {
	room := make(chan struct{}, throttle.Safe)
	for _, s := range x.suspects {
		room <- struct{}{}
		s.saved, s.replaces = false, true
		if !s.slow && !s.slot.Overloaded() || !x.dispatch(s.job, func() { <-room }) {
			<-room
			x.report(Ended, &s.result)
		}
	}
	x.suspects = nil
}

// setAside moves the spoiled attempt to a number of its own.
func (x *run) setAside(j job) bool {
	spoiled := x.load(j.c, j.n)
	if spoiled == nil {
		return false
	}
	x.mu.Lock()
	spoiled.N, spoiled.Role = x.ledger.number(j.c), ocena.Replaced
	x.mu.Unlock()
	if !x.save(spoiled) {
		return false
	}
	x.report(Replaced, &spoiled.Result)
	return true
}
