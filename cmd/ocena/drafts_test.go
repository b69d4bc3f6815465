package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"ocena/internal/testenv"
)

// One of the 40 intents has 40% of the requests, and 30 picks at random cover 14.
func TestDraftsCoverTheIntents(t *testing.T) {
	requests, err := os.ReadFile(testenv.Shared(t, "intents/requests.jsonl"))
	m := newSolo(t)
	m.check(err)
	intents := map[string]string{}
	var export strings.Builder
	for line := range strings.Lines(string(requests)) {
		var request struct{ Input, Intent string }
		m.check(json.Unmarshal([]byte(line), &request))
		id := fmt.Sprint("t", len(intents))
		intents[id] = request.Intent
		// The reply gives no intent away.
		m.check(json.NewEncoder(&export).Encode(map[string]any{"id": id, "input": request.Input, "output": "Let me see."}))
	}
	m.write("export.jsonl", export.String())
	m.cases(1, `"must_include":"ok"`)
	m.start("import langfuse export.jsonl --limit 30").exits(0, "30 drafts added")

	covered := map[string]bool{}
	for line := range strings.Lines(m.read("evals/drafts.jsonl")) {
		var draft struct{ Source struct{ Ref string } }
		m.check(json.Unmarshal([]byte(line), &draft))
		covered[intents[draft.Source.Ref]] = true
	}
	t.Logf("30 drafts cover %d of the 40 intents", len(covered))
	if len(covered) < 20 {
		t.Error("want at least 20")
	}
}
