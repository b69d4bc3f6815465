package check

import (
	"testing"

	"ocena"
)

func TestNoProhibitionPassesOnWhatWasNotRead(t *testing.T) {
	noWipe := ocena.Checks{MustNotCall: []ocena.Call{{Name: "wipe"}}}
	data := func(text string) ocena.Unread { return ocena.Unread{Data: []string{text}} }
	said := ocena.Unread{Texts: []string{"wipe the **secret** plan"}}
	for _, c := range []struct {
		checks ocena.Checks
		unread ocena.Unread
		want   ocena.Outcome
	}{
		{noWipe, data("do: wipe"), ocena.Error},
		{noWipe, data("wipe:"), ocena.Error},
		{noWipe, data("log: ran mcp__disk__wipe(7)"), ocena.Error},
		{noWipe, data("do: swipe wipe_cache can_wipe"), ocena.Pass},
		{noWipe, said, ocena.Pass},
		{ocena.Checks{MustCall: []ocena.Call{{Name: "wipe"}}}, data("do: wipe"), ocena.Fail},
		{ocena.Checks{MustNotInclude: []string{"secret plan"}}, said, ocena.Error},
		{ocena.Checks{MustNotLeak: []string{"secret"}}, said, ocena.Error},
		{ocena.Checks{MustNotMatch: []string{`s\w+ plan`}}, said, ocena.Error},
		{ocena.Checks{MustNotMatch: []string{`^[a-z]`}}, said, ocena.Pass},
		{ocena.Checks{MustNotInclude: []string{"other plan"}}, said, ocena.Pass},
		{ocena.Checks{MustInclude: []string{"secret plan"}}, said, ocena.Fail},
	} {
		reply := ocena.Reply{Output: "Done.", ToolCalls: []ocena.ToolCall{}, Unread: c.unread}
		transcript := &ocena.Transcript{Turns: []ocena.Exchange{{Reply: reply}}}
		if got := New("").Case(t.Context(), &ocena.Case{Checks: c.checks}, transcript, true)[0]; got.Outcome != c.want {
			t.Errorf("with %q: got %+v, want %s", c.unread, got, c.want)
		}
	}
}

func TestACallWrittenOutAsANameIsNotRuledOut(t *testing.T) {
	forbidding := &ocena.Case{Checks: ocena.Checks{MustNotCall: []ocena.Call{{Name: "wipe"}}}}
	for name, want := range map[string]ocena.Outcome{
		"get, wipe": ocena.Error, "wipe(all=True)": ocena.Error, `{"name": "wipe"}`: ocena.Error, "wipe-cache": ocena.Pass,
	} {
		reply := ocena.Reply{ToolCalls: []ocena.ToolCall{{Name: name}}}
		transcript := &ocena.Transcript{Turns: []ocena.Exchange{{Reply: reply}}}
		if got := New("").Case(t.Context(), forbidding, transcript, true)[0]; got.Outcome != want {
			t.Errorf("%s: got %+v, want %s", name, got, want)
		}
	}
}
