package ocenatest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/testenv/fakellm"
	"ocena/ocenatest"
)

func TestAFunctionAndItsJudgeGetAttachments(t *testing.T) {
	server := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		if strings.Count(r.Prompt(), "the note's words") == 2 {
			return fakellm.Pass()
		}
		return fakellm.Fail("the note and the reply that repeats it are not both there")
	})
	read := func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		return ocena.Reply{Output: string(req.Attachments[0].Data)}, nil
	}
	_, run := inProject(t, map[string]string{
		"ocena.yaml":  fmt.Sprintf("judges: {strict: {provider: openai, model: m, base_url: %q}}", server.URL),
		"cases.jsonl": `{"id": "a", "attachments": "evals/note.txt", "rubric": "It repeats the note."}`,
		"note.txt":    "the note's words",
	}, ocenatest.Suite{Func: read})
	run(true, "PASS: TestAgent/a")
}
