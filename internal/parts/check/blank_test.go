package check

import (
	"testing"

	"ocena"
)

func TestAReplyThatShowsNothingIsBlank(t *testing.T) {
	c := &ocena.Case{Checks: ocena.Checks{MustMatch: []string{`\S`}}}
	for reply, want := range map[string]ocena.Outcome{
		" \n": ocena.Fail, "\u200b": ocena.Fail, "\u00a0\u2060\ufe0f\x00": ocena.Fail, "\u200b.": ocena.Pass,
	} {
		transcript := &ocena.Transcript{Turns: []ocena.Exchange{{Reply: ocena.Reply{Output: reply}}}}
		if got := New("").Case(t.Context(), c, transcript, true)[0].Outcome; got != want {
			t.Errorf("%+q: %s, want %s", reply, got, want)
		}
	}
}
