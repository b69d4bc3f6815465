package fingerprint

import (
	"strings"
	"testing"

	"ocena"
	"ocena/internal/parts/chat"
)

// sentOf reads trials such as "a:triage,refunds", which is case a sending two prompts.
func sentOf(trials string) *Sent {
	sent := NewSent(nil)
	for trial := range strings.FieldsSeq(trials) {
		id, prompts, _ := strings.Cut(trial, ":")
		var requests []chat.ModelRequest
		for prompt := range strings.SplitSeq(prompts, ",") {
			requests = append(requests, chat.ModelRequest{System: prompt})
		}
		sent.Add(&ocena.Case{ID: id, Input: strings.ToLower(id)}, requests)
	}
	return sent
}

func TestOnlyAnEditIsAReplacement(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"some cases only":            {"a:p b:q", "b:q", ""},
		"a new case":                 {"a:p", "a:p b:q", ""},
		"a handoff in one run":       {"a:p", "a:p,q", ""},
		"another specialist":         {"a:p,q b:p,r c:p,q", "a:p,r b:p,r c:p,q", ""},
		"a rare turn":                {"a:p,q a:p a:p", "a:p,r a:p a:p", ""},
		"an edit":                    {"a:p b:q", "a:p b:r", "b"},
		"an edit for some":           {"a:p b:p", "a:p b:q", "b"},
		"an edit behind a handoff":   {"a:p,q a:p,q a:p", "a:p,r", "a"},
		"an edit to a renamed case":  {"a:p", "A:q", "A"},
		"an edit seen in a part run": {"a:p b:p", "b:q", "b"},
	} {
		var got string
		for _, r := range Replacements(sentOf(c.before).Cases, sentOf(c.after).Cases) {
			got += r.Case
		}
		if got != c.want {
			t.Errorf("%s touches %q, want %q", name, got, c.want)
		}
	}
}

func TestALongRecordKeepsTheRestByHash(t *testing.T) {
	sent := NewSent(nil)
	for i := range 12 {
		id := strings.Repeat("c", i+1)
		sent.Add(&ocena.Case{ID: id}, []chat.ModelRequest{{System: id + strings.Repeat(" ", maxItemBytes-100)}})
	}
	if size := len(sent.Encode()); size > maxSnapshotBytes+10_000 || !sent.Whole() {
		t.Errorf("it takes %d bytes; whole: %v", size, sent.Whole())
	}
}
