package secret

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type inner struct{ Promoted string }

type nested struct {
	inner
	Pointer *string
	Lists   [][]string
	Map     map[string]any
	Raw     json.RawMessage
	Empty   []string
	Nil     []string
}

func nestedSaying(text string) *nested {
	return &nested{
		inner:   inner{text},
		Pointer: &text,
		Lists:   [][]string{{"other"}, {"other", text}},
		Map:     map[string]any{text: []any{1, text}, "other": nil},
		Raw:     json.RawMessage(`{"` + text + `": ["a ` + text + `", 1.50]}`),
		Empty:   []string{},
	}
}

func TestEveryFieldIsHiddenAndTheOriginalStays(t *testing.T) {
	s := NewSet(Values{"KEY": "made-up-token-1"})
	original := nestedSaying("made-up-token-1")
	hidden := HideIn(s, original)
	revealed, whole := Reveal(s, hidden)
	want := []any{nestedSaying("made-up-token-1"), nestedSaying("[secret:KEY]"), nestedSaying("made-up-token-1"), true}
	if diff := cmp.Diff(want, []any{original, hidden, revealed, whole}, cmp.AllowUnexported(nested{})); diff != "" {
		t.Error(diff)
	}
	if _, whole := Reveal(nil, hidden); whole {
		t.Error("a value that is not known counts as revealed")
	}
}
