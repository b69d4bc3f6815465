package review

import (
	"slices"
	"testing"

	"ocena/internal/base/plain"
)

// A label that is read can be written, and then reads the same.
func FuzzLoad(f *testing.F) {
	f.Add(`{"id": 1, "verdict": "PASS", "rubric": "It is polite.", "input": "hi", "output": "hello", "chance": 0.5, "labelled_at": "2026-08-01T09:00:00Z"}`)
	f.Add(`{"id": "a", "verdict": "fail", "rubric": ["a", "b"], "turn": 1, "output": "", "messages": [{"role": "user", "content": "hi"}, ` +
		`{"role": "assistant", "content": "wait", "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{}"}}]}, {"role": "tool", "tool_call_id": "1", "content": "2"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		labels, _ := Load(file(t, text))
		for _, l := range labels {
			line, err := plain.JSON(l)
			if err != nil {
				t.Fatal(err)
			}
			again := load(t, file(t, string(line)))[0]
			if again.Answer != l.Answer || again.Verdict != l.Verdict || !slices.Equal(again.Rubric, l.Rubric) || again.Weight() != l.Weight() || !(l.Weight() >= 1) {
				t.Fatalf("%s read back as %+v", line, again)
			}
		}
	})
}
