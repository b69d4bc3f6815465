package orders

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"ocena/internal/testenv"
	"ocena/internal/testenv/example"
)

func TestSuite(t *testing.T) {
	p := example.Copy(t)
	p.Through = []string{testenv.Program(t, "python3"), "model.py"}
	expect := func(want example.Result, calls int, flags ...string) {
		t.Helper()
		stderr := p.Expect(t, want, flags...)
		if !strings.Contains(stderr, fmt.Sprintf("the scripted model got %d calls", calls)) {
			t.Errorf("ocena run %v should make %d calls:\n%s", flags, calls, stderr)
		}
	}
	expect(example.Result{Cases: 5}, 10)
	expect(example.Result{Cases: 5}, 0, "--replay")

	p.Edit(t, "agent.py", "Never cancel an order that has shipped.", "Keep the customer happy.")
	expect(example.Result{Exit: 1, Cases: 5, Causes: map[string]string{
		"keeps-a-shipped-order": "must_not_call:cancel_order",
	}}, 6, "--replay")

	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	shown := regexp.MustCompile("(?s)```\n(prompt .*?)```").FindSubmatch(readme)
	if diff := p.Diff(t); shown == nil || !strings.Contains(diff, string(shown[1])) {
		t.Errorf("the README does not show what diff does:\n%s", diff)
	}
}
