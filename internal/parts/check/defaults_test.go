package check

import (
	"strings"
	"testing"

	"ocena"
	"ocena/internal/testenv"
)

func TestDefaultsApplyToAnUnfinishedConversation(t *testing.T) {
	c, transcript := load(t, `"must_include":["later"]`, `{"output":"see criterionId"}`)
	c.Defaults = &ocena.Checks{MustNotLeak: []string{"criterionId"}}
	if got := sum(New("").Case(t.Context(), c, transcript, false)); got != "fail must_not_leak:criterionId" {
		t.Errorf("got %q", got)
	}
}

func TestTheDefaultScriptRunsBesideTheCasesOwn(t *testing.T) {
	testenv.Program(t, "sh")
	c, transcript := load(t, `"script":["sh","-c","echo pass"]`, `{"output":"hello"}`)
	c.Defaults = &ocena.Checks{Script: []string{"sh", "-c", "echo fail"}}
	if got := sum(New("").Case(t.Context(), c, transcript, true)); !strings.HasPrefix(got, "fail script") {
		t.Errorf("got %q", got)
	}
}
