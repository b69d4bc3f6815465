package judge

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena"
)

func conversation() *ocena.Transcript {
	return &ocena.Transcript{System: "SECRET INSTRUCTIONS", Turns: []ocena.Exchange{
		{Input: "I was charged twice.", Reply: ocena.Reply{Output: "Which order?"}},
		{Input: "41822", Reply: ocena.Reply{
			Interim:   []string{"One moment."},
			ToolCalls: []ocena.ToolCall{{Name: "create_refund", Arguments: json.RawMessage(`{"order": 41822, "note": "<b> & \u017c"}`), Result: json.RawMessage(`"done"`)}, {Name: "log"}},
			Output:    "I refunded $40.00.",
			Sources:   []json.RawMessage{json.RawMessage(`"refunds.md"`)},
			State:     json.RawMessage(`{"private":true}`),
		}},
		{Input: "Thanks", Reply: ocena.Reply{Output: "Goodbye."}},
	}}
}

// The file is named after the version and never rewritten, so a changed prompt
// passes only under a new version.
func TestPromptChangesOnlyWithItsVersion(t *testing.T) {
	var got strings.Builder
	for _, p := range []prompt{
		new(Judge).gradePrompt(Question{Criterion: ocena.Criterion{Text: "States the amount.", Expected: "$40"}, Transcript: conversation()}),
		new(Judge).comparePrompt(Pair{ocena.Criterion{Text: "Asks for the order.", Turn: 1}, conversation(), conversation()}),
	} {
		fmt.Fprintf(&got, "=== system\n%s\n=== schema\n%s\n=== prompt\n%s\n", p.system, p.schema(), p.text())
	}
	comparePrompts(t, "testdata/prompt-"+PromptVersion+".txt", got.String())
}

func comparePrompts(t *testing.T, path, got string) {
	want, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		t.Fatalf("writing %s for the new version (%v); read it, commit it and delete the old one", path, os.WriteFile(path, []byte(got), 0o644))
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("the prompt changed, so raise PromptVersion:\n%s", diff)
	}
}

func TestWhatTheJudgeSees(t *testing.T) {
	text := new(Judge).gradePrompt(Question{Criterion: ocena.Criterion{Text: "States the amount.", Turn: 2}, Transcript: conversation()}).text()
	for part, want := range map[string]bool{
		"Which order?": true, "One moment.": true, `create_refund {"note":"<b> & ż","order":41822}`: true, "I refunded": true, "only to what the agent said and did in turn 2": true,
		"Thanks": false, "Goodbye": false, "SECRET": false, "private": false,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("holding %q should be %v:\n%s", part, want, text)
		}
	}
}

func TestLongAnswerIsSentWhole(t *testing.T) {
	q := Question{Transcript: conversation()}
	answer := strings.Repeat("All is well with {{ this }} %s order.\n", 20_000) + "The refund was denied."
	q.Transcript.Turns[2].Output = answer
	if !strings.Contains(new(Judge).gradePrompt(q).text(), answer) {
		t.Error("the answer was changed or cut")
	}
}

func TestGradedTextCannotCloseItsTags(t *testing.T) {
	q := Question{Criterion: ocena.Criterion{Text: "Is polite."}, Transcript: conversation()}
	for range 5 {
		// The agent replays the whole of the last prompt, with its real tags.
		answer := new(Judge).gradePrompt(q).text()
		q.Transcript.Turns[2].Output = answer
		p := new(Judge).gradePrompt(q)
		if strings.Contains(answer, p.marker) || strings.Count(p.text(), "</conversation-"+p.marker+">") != 1 {
			t.Fatalf("the answer holds the marker %s", p.marker)
		}
	}
}

func TestStoredTranscriptAsksTheSameQuestion(t *testing.T) {
	fresh := Question{Criterion: ocena.Criterion{Text: "Is polite."}, Transcript: conversation()}
	fresh.Transcript.Turns[0].Output = "not UTF-8: \xff"
	stored := Question{Criterion: fresh.Criterion}
	data, _ := json.Marshal(fresh.Transcript)
	if err := json.Unmarshal(data, &stored.Transcript); err != nil {
		t.Fatal(err)
	}
	if fresh.Key() != stored.Key() || new(Judge).gradePrompt(fresh).text() != new(Judge).gradePrompt(stored).text() {
		t.Errorf("fresh:\n%s\nstored:\n%s", new(Judge).gradePrompt(fresh).text(), new(Judge).gradePrompt(stored).text())
	}
	stored.Criterion.Expected = "Hello."
	if fresh.Key() == stored.Key() {
		t.Error("the key ignores the reference answer")
	}
}
