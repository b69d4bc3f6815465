package secret

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena"
)

func TestSecretsAreHiddenInEverySpelling(t *testing.T) {
	s := NewSet(Values{"KEY": "a/b+c<d>e", "LONG": "a/b+c<d>e-more", "SHORT": "on", "PIN": "12345678"})
	for text, want := range map[string]string{
		"a/b+c<d>e-more":         "[secret:LONG]",
		"?key=a%2Fb%2Bc%3Cd%3Ee": "?key=[secret:KEY]",
		`"a/b+c\u003cd\u003ee"`:  `"[secret:KEY]"`,
		`a\/b+c<d>e`:             "[secret:KEY]",
		"a/b&#43;c&lt;d&gt;e":    "[secret:KEY]",
		"go on":                  "go on",
	} {
		if got := s.Hide(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	if got := HideIn(s, json.RawMessage(`{"pin":12345678}`)); !json.Valid(got) || strings.Contains(string(got), "1234") {
		t.Errorf("a secret that is a number became %s", got)
	}
}

// trialSaying has the text in every field that an agent or a judge can fill.
func trialSaying(text string) *ocena.Trial {
	raw := json.RawMessage(`"` + text + `"`)
	return &ocena.Trial{
		Result: ocena.Result{Reason: text, Model: text, Causes: []string{text}},
		Fault:  &ocena.Fault{Cause: text, Message: text, Detail: text, Fatal: true},
		Transcript: &ocena.Transcript{System: text, Turns: []ocena.Exchange{{Input: text, Reply: ocena.Reply{
			Output: text, Interim: []string{text}, Model: text, State: raw, StateBefore: raw, Sources: []json.RawMessage{raw},
			ToolCalls: []ocena.ToolCall{{Name: text, Arguments: raw, Result: raw}},
		}}, {Reply: ocena.Reply{ToolCalls: []ocena.ToolCall{}}}}},
		Verdicts: []ocena.Verdict{{Criterion: text, Cause: text, Reason: text, Found: text,
			Judgement: &ocena.Judgement{Rubric: text, Exchange: &ocena.JudgeExchange{Prompt: text, Replies: []string{text}}}}},
	}
}

func TestHidingATrialChangesNothingElse(t *testing.T) {
	s := NewSet(Values{"KEY": "made-up-token-1"})
	trial := trialSaying("made-up-token-1")
	hidden := s.HideTrial(trial)
	revealed, whole := Reveal(s, hidden.Transcript)
	if diff := cmp.Diff([]any{trialSaying("[secret:KEY]"), trialSaying("made-up-token-1"), trial.Transcript, true},
		[]any{hidden, trial, revealed, whole}); diff != "" {
		t.Error(diff)
	}
}

func TestASecretIsHiddenWhereverACutGoesThroughIt(t *testing.T) {
	const token = "made-up.token.with-three-parts-0123456789"
	s := NewSet(Values{"KEY": token, "HOOK": "https://example.com/hooks/made-up-path"})
	for n := 12; n <= len(token); n++ {
		for _, mark := range []string{"…", "..."} {
			text := `reply is "Bearer ` + token[:n] + mark + `, want "y"`
			if got := s.Hide(text); !strings.HasPrefix(got, `reply is "Bearer [secret:KEY]`) || !strings.HasSuffix(got, mark+`, want "y"`) {
				t.Errorf("%s became %s", text, got)
			}
		}
	}
	for _, text := range []string{"see https://...", "https://example.com/faq says…", "it is made-up…"} {
		if got := s.Hide(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAWellKnownPlaceholderIsNoSecret(t *testing.T) {
	const text = "reset my password for order 123456"
	if got := NewSet(Values{"OCENA_DB": "password", "KEY": "123456"}).Hide(text); got != text {
		t.Errorf("it became %s", got)
	}
}
