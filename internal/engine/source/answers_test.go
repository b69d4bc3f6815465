package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ocena"
	"ocena/internal/base/strict"
	"ocena/internal/testenv"
)

func openAnswers(t *testing.T, text string) (*Answers, error) {
	path := filepath.Join(t.TempDir(), "answers.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	answers, err := OpenAnswers(path)
	if err == nil {
		t.Cleanup(func() { answers.Close() })
	}
	return answers, err
}

func TestAnswersAsPeopleSaveThem(t *testing.T) {
	const clean = `{"id": "7", "output": "zażółć", "tool_calls": [], "latency": "2s"}
{"id": "other", "output": ""}
{"id": "7", "messages": [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "hello"}], "state": {"a": 1}, "model": "m"}
`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\uFEFF" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), strings.TrimSpace(clean),
		strings.NewReplacer(`"7"`, "7", `"id"`, `"ID"`, `"output"`, `"Output"`, "tool_calls", "ToolCalls", "messages", "MESSAGES").Replace(clean),
	} {
		answers, err := openAnswers(t, text)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, fmt.Sprint(answers.IDs(), answers.Count("7"), answers.Count("absent")), "[7 other] 2 0")
		first, _ := answers.transcript("7", 1)
		second, _ := answers.transcript("7", 2)
		equal(t, asJSON(first), `{"turns":[{"input":"","output":"zażółć","tool_calls":[],"latency":"2s"}]}`)
		equal(t, asJSON(second), `{"turns":[{"input":"hi","output":"hello","tool_calls":[],"state":{"a":1},"model":"m"}]}`)
	}
}

func TestEveryBadLineIsReported(t *testing.T) {
	bad := [][2]string{
		{`{"id": "a", "output": "cut`, "not JSON (unexpected end"},
		{`{"id": "a", "output": "hi"},`, "no commas"},
		{`["a"]`, "not an object"},
		{`{"output": "hi"}`, `no "id"`},
		{`{"id": "a", "answer": "hi"}`, "neither"},
		{`{"id": "a", "output": "caf` + "\xe9" + `"}`, "UTF-8"},
		{`{"id": "a", "output": "hi", "tool_calls": [{"arguments": {}}]}`, `no tool's "name"`},
		{`{"id": "a", "output": "hi", "latency": 500}`, "unit"},
		{`{"id": "a", "output": "hi", "messages": []}`, "one form"},
		{`{"id": "a", "messages": [{"role": "narrator", "content": "hi"}]}`, `"narrator"`},
		{strings.Repeat("x", ocena.MaxReplyBytes+1), "16 MiB"},
	}
	text := `{"id": "good", "output": "hi"}`
	for _, line := range bad {
		text += "\n" + line[0]
	}
	_, err := openAnswers(t, text)
	problems, _ := errors.AsType[strict.Problems](err)
	equal(t, len(problems), len(bad))
	for i, problem := range problems {
		holds(t, problem.Error(), fmt.Sprintf("answers.jsonl:%d: ", i+2), bad[i][1])
	}
	_, err = openAnswers(t, "\n")
	holds(t, fmt.Sprint(err), "no answers")
}

func TestARecordedFailureIsATrialsError(t *testing.T) {
	answers, _ := openAnswers(t, `{"id": "a", "output": null}
{"id": "a", "output": "", "error": "timed out"}
{"id": "a", "messages": [{"role": "user", "content": "hi"}]}`)
	for n, cause := range []string{"agent:no_output", "agent:error", "agent:no_output", "agent:no_answer"} {
		_, err := answers.transcript("a", n+1)
		wantFault(t, err, cause, "answers.jsonl")
	}
}

func TestAnswersStayOnDisk(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, `{"id": "case-%d", "output": "%s"}`+"\n", i, strings.Repeat("x", 100_000))
	}
	answers, _ := openAnswers(t, text.String())
	text.Reset()
	if held := heap() - before; held > 2<<20 {
		t.Errorf("10 MB of answers hold %d bytes", held)
	}
	last, _ := answers.transcript("case-99", 1)
	equal(t, len(last.Output()), 100_000)
}

// The counts come from reading the file's messages directly.
func TestRealConversations(t *testing.T) {
	answers, err := OpenAnswers(testenv.Shared(t, "tau-airline/answers.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer answers.Close()
	var trials, calls, results, texts int
	for _, id := range answers.IDs() {
		for n := range answers.Count(id) {
			transcript, _ := answers.transcript(id, n+1)
			holds(t, transcript.System, "Airline Agent Policy")
			holds(t, string(transcript.Turns[len(transcript.Turns)-1].State), "reward")
			trials++
			for _, turn := range transcript.Turns {
				texts += len(turn.Interim) + min(len(turn.Output), 1)
			}
			for _, call := range transcript.ToolCalls() {
				equal(t, call.Arguments[0], '{')
				calls++
				results += min(len(call.Result), 1)
			}
		}
	}
	equal(t, fmt.Sprint(trials, calls, results, texts), "200 1164 1164 1380")
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.500v\nwant %.500v", got, want)
	}
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func holds(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("no %q in:\n%.3000s", word, text)
		}
	}
}

func wantFault(t *testing.T, err error, cause, words string) {
	t.Helper()
	fault, ok := errors.AsType[*ocena.Fault](err)
	if !ok || fault.Cause != cause {
		t.Fatalf("got %v, want a fault with the cause %s", err, cause)
	}
	holds(t, fault.Message, words)
}
