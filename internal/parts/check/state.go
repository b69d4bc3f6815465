package check

import (
	"encoding/json"

	"ocena"
	"ocena/internal/base/match"
)

// stateBefore is the state that turns[i] started from, which may have been
// reported by a turn outside the view.
func (v *view) stateBefore(i int) any {
	before := decoded(v.turns[i].StateBefore)
	if previous := v.first + i - 2; before == nil && previous >= 0 {
		return decoded(v.t.Turns[previous].State)
	}
	return before
}

// state gives a failure for each path that differs, so that each is a cause.
func (v *view) state(written json.RawMessage) {
	e := v.expect(ocena.LayerState, "state", "")
	pattern, err := v.patterns.get(string(written), compilePattern)
	if err != nil {
		e.broken(err)
		return
	}
	state := decoded(v.last().State)
	if state == nil {
		e.cause = "state:not_reported"
		e.fail("no state reported; %s", remedies["state"])
		return
	}
	mismatches := pattern.Mismatches(state)
	for _, m := range mismatches {
		e.cause = v.expect(ocena.LayerState, "state", m.Path).cause
		e.fail("%s", m.In("state"))
	}
	if len(mismatches) == 0 {
		e.pass()
	}
}

// stateUnchanged holds if no turn in view changed the state. Its cause has no
// path, since the keys are the agent's and may differ from run to run.
func (v *view) stateUnchanged() {
	e := v.expect(ocena.LayerState, "state_unchanged", "")
	lacking, turn := "", 0
	for i := range v.turns {
		before, after := v.stateBefore(i), decoded(v.turns[i].State)
		switch {
		case before != nil && after != nil:
			if changes := match.Exactly(before).Mismatches(after); len(changes) > 0 {
				e.fail("state changed%s: %s", v.in(i), differences("state", changes))
				return
			}
		case lacking != "":
		case after == nil:
			lacking, turn = "state", i
		default:
			lacking, turn = "state_before", i
		}
	}
	if lacking != "" {
		e.unreported(lacking, turn)
		return
	}
	e.pass()
}
