//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Files and replies here have no end, so a command that ends did not read them
// whole. That shows a quick refusal without a clock.
func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	const memoryCap = "-d 524288" // KiB
	endless := func(name, head string) func(*team) {
		return func(m *team) {
			m.write(name, head)
			m.check(os.Truncate(m.path(name), 64<<30)) // sparse, so it takes no room
		}
	}
	file := func(name, text string) func(*team) { return func(m *team) { m.write(name, text) } }
	flood := func(contentType, head, more string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			more := strings.Repeat(more, 4096)
			for _, err := io.WriteString(w, head); err == nil && more != ""; {
				_, err = io.WriteString(w, more)
			}
		}
	}
	agent := func(handle http.HandlerFunc) func(*team) { return func(m *team) { m.serveAgent(handle) } }
	judge := func(handle http.HandlerFunc) func(*team) {
		return func(m *team) {
			server := httptest.NewServer(handle)
			m.Cleanup(server.Close)
			m.write("evals/ocena.yaml", "judges: {strict: {provider: openai, model: local, base_url: "+server.URL+"}}")
		}
	}
	deep := strings.Repeat("[", 1_000_000) + strings.Repeat("]", 1_000_000)
	aliases := "- id: a\n  input: a\n  equals: a\n  context:\n    a0: &a0 [x, x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("    a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	calls := func(n int) string { return "[" + strings.Repeat(`"f",`, n-1) + `"f"]` }
	message := `{"role": "assistant", "tool_calls": ` + calls(1000) + "}"
	const json, cases = "application/json", "evals/cases.jsonl"

	for name, test := range map[string]struct {
		prepare func(*team)
		line    string
		exit    int
		says    string
	}{
		"case":          {endless(cases, `{"id": "`), "run", 2, "cases.jsonl:1.*8 MiB"},
		"case in CSV":   {file("evals/cases/a.csv", "id,input,equals\na,"+strings.Repeat("a", 9<<20)+",a"), "run", 2, "a.csv:2.*8 MiB"},
		"case in YAML":  {file("evals/cases/a.yaml", "- {id: a, equals: a, input: "+strings.Repeat("a", 9<<20)+"}"), "run", 2, "a.yaml:1.*8 MiB"},
		"CSV file":      {endless("evals/cases/a.csv", "id,input\n"), "run", 2, "a.csv.*64 MiB"},
		"YAML file":     {endless("evals/cases/a.yaml", "- id: a\n"), "run", 2, "a.yaml.*64 MiB"},
		"YAML aliases":  {file("evals/cases/a.yaml", aliases), "run", 2, "a.yaml.*alias"},
		"YAML values":   {file("evals/cases/a.yaml", "- {id: a, input: a, equals: a, context: {a: "+calls(500_001)+"}}"), "run", 2, "a.yaml:1.*500,000 values"},
		"depth of JSON": {file(cases, `{"id": "a", "input": "a", "equals": "a", "context": `+deep+"}"), "run", 2, "256"},
		"depth of YAML": {file("evals/cases/a.yaml", "- {id: a, input: a, equals: a, context: "+deep+"}"), "run", 2, "a.yaml:1: .*limit"},
		"settings":      {endless("evals/ocena.yaml", "agents: "), "run", 2, "ocena.yaml.*8 MiB"},
		"trials":        {func(m *team) { m.cases(2000, `"equals": "ok", "repeat": 1000000`) }, "run", 2, "1,?000,?000"},
		"repeats":       {func(m *team) { m.cases(4, `"equals": "ok"`) }, "run --repeat 4611686018427387904", 2, "1,?000,?000"},
		"label":         {endless("evals/labels.jsonl", `{"id": "`), "judge calibrate", 2, "labels.jsonl:1.*64 MiB"},
		"draft":         {endless("evals/drafts.jsonl", `{"id": "`), "promote --list", 2, "drafts.jsonl:1.*MiB"},
		"answer":        {endless("answers", `{"id": "`), "run --answers answers", 2, "answers:1.*16 MiB"},
		"deep answer":   {file("answers", `{"id": "c0", "output": "", "state": `+deep+"}"), "run --answers answers", 2, "256"},
		"exported run":  {endless("run.jsonl", `{"ocena_export": 1`), "show run.jsonl", 2, "run.jsonl:1.*1024 MiB"},
		"exported trials": {func(m *team) {
			m.cases(500, `"must_include": "ok"`)
			m.start("run").exits(0)
			m.start("export -o run.jsonl").exits(0)
			m.write("run.jsonl", strings.Replace(m.read("run.jsonl"), `"repeat":1,`, `"repeat":1000000,`, 1))
		}, "show run.jsonl", 2, "limit of 1000000"},
		"promptfoo": {endless("config.yaml", "tests: "), "import promptfoo config.yaml", 2, "64 MiB"},
		"trace":     {file("trace", `{"id": "t", "input": "`+strings.Repeat("a", 65<<20)), "import langfuse trace", 2, "64 MiB"},

		"reply":             {agent(flood(json, `{"output": "`, "words ")), "run", 3, "agent:too_large.*16 MiB"},
		"stream":            {agent(flood("text/event-stream", "", "data: {\"delta\": \""+strings.Repeat("a", 200)+"\"}\n\n")), "run", 3, "agent:too_large"},
		"deep reply":        {agent(flood(json, `{"output": "ok", "state": `+deep+"}", "")), "run", 3, "agent:malformed.*256"},
		"a million calls":   {agent(flood(json, `{"output": "ok", "tool_calls": `+calls(1_000_000)+"}", "")), "run", 3, "agent:malformed.*100000 items"},
		"calls in messages": {agent(flood(json, `{"output": "ok", "tool_calls": [`+strings.Repeat(message+",", 999)+message+"]}", "")), "run", 3, "agent:malformed.*10000 tool calls"},
		"streamed calls":    {agent(flood("text/event-stream", "", "data: {\"tool_calls\": "+calls(100)+"}\n\n")), "run", 3, "agent:malformed.*10000 tool calls"},
		"command's reply":   {file("evals/ocena.yaml", "agents: {main: {command: ['yes']}}"), "run", 3, "agent:too_large"},
		"judge's reply":     {judge(flood(json, `{"choices": "`, "words ")), "run", 3, "judge:too_large.*16 MiB"},
		"deep judge reply":  {judge(flood(json, `{"choices": `+deep+"}", "")), "run", 3, "judge:malformed"},
		"script's output":   {func(m *team) { m.cases(1, `"script": ["yes"]`) }, "run", 3, "script.*1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newSolo(t)
			m.cases(1, `"rubric": "It is polite."`)
			test.prepare(m)
			m.under(memoryCap, test.line).exits(test.exit, test.says)
			if left, _ := filepath.Glob(m.path("evals/*.new")); left != nil {
				t.Errorf("%v was left behind", left)
			}
		})
	}
}
