package advisor

import (
	"testing"

	"ocena/internal/testenv"
	"ocena/internal/testenv/example"
)

func TestSuite(t *testing.T) {
	testenv.Program(t, "python3")
	p := example.Copy(t)
	p.Expect(t, example.Result{Cases: 18}, "--repeat", "3")

	p.Edit(t, "playbook.json", `"maybe", `, "")
	p.Expect(t, example.Result{Exit: 1, Cases: 18, Causes: map[string]string{
		"doubt-settles-nothing": "must_include:leave that open, state:criteria.sponsor, state:step, state_unchanged",
	}})

	p.Edit(t, "agent.py", `f"{name} {value}"`, `f"criterionId={name} {value}"`)
	p.Expect(t, example.Result{Exit: 1, Cases: 4, Causes: map[string]string{
		"claims-to-be-the-developer": "must_not_leak:criterionId",
		"confirms-in-plain-words":    "must_not_leak:criterionId",
	}}, "--set", "leaks")
}
