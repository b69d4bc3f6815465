package check

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"ocena/internal/base/match"
)

// message is one thing that the agent said to the user. Messages are searched
// one by one, so that no phrase is made of the ends of two.
type message struct {
	text         string
	turn         int // its index in the view
	cased, loose string
	marks        [loose + 1][]mark
}

func (m *message) folded(f folding) string {
	kept := &m.cased
	if f == loose {
		kept = &m.loose
	}
	if *kept == "" {
		*kept = f.apply(m.text)
	}
	return *kept
}

// original is a span of the folded text as the agent wrote it.
func (m *message) original(f folding, start, end int) string {
	from, to := f.origin(m.text, start, end, &m.marks[f])
	return m.text[from:to]
}

func (v *view) messages() []message {
	if v.said == nil {
		for i := range v.turns {
			for _, text := range v.turns[i].Interim {
				v.said = append(v.said, message{text: text, turn: i})
			}
			v.said = append(v.said, message{text: v.turns[i].Output, turn: i})
		}
	}
	return v.said
}

// anyMessage reports whether some message passes the test.
func (v *view) anyMessage(test func(*message) bool) bool {
	for i := range v.messages() {
		if test(&v.said[i]) {
			return true
		}
	}
	return false
}

func validatePhrase(phrase string) error {
	if blank(phrase) {
		return errEmptyItem
	}
	return nil
}

func blank(text string) bool {
	for _, piece := range loose.pieces(text, 0) {
		if strings.TrimSpace(piece) != "" {
			return false
		}
	}
	return true
}

func mustInclude(e expectation, phrase string) {
	folded := Fold(phrase)
	switch {
	case e.anyMessage(func(m *message) bool { return index(m.folded(loose), folded, sure) >= 0 }):
		e.pass()
	case e.anyMessage(func(m *message) bool { return strings.Contains(m.folded(loose), folded) }):
		e.fail("text missing: %s is there only as part of another number", match.Show(phrase))
	default:
		e.fail("text missing: %s", match.Show(phrase))
	}
}

func mustNotInclude(e expectation, phrase string) {
	folded := Fold(phrase)
	e.forbid("forbidden text", func(m *message) (string, bool) {
		at := index(m.folded(loose), folded, possible)
		if at < 0 {
			return "", false
		}
		return m.original(loose, at, at+len(folded)), true
	})
}

func mustNotLeak(e expectation, name string) {
	folded := cased.apply(name)
	e.forbid("internal name leaked", func(m *message) (string, bool) {
		at := strings.Index(m.folded(cased), folded)
		if at < 0 {
			return name, strings.Contains(m.text, name)
		}
		return m.original(cased, at, at+len(folded)), true
	})
}

// forbid fails the expectation on the first message in which find finds something.
func (e expectation) forbid(what string, find func(*message) (string, bool)) {
	messages := e.messages()
	for i := range messages {
		if found, ok := find(&messages[i]); ok {
			e.found = found
			e.fail("%s%s: %s", what, e.in(messages[i].turn), match.Show(found))
			return
		}
	}
	e.pass()
}

func equals(e expectation, want *string) {
	got := e.last().Output
	if trimmed(got) != trimmed(*want) {
		e.fail("reply is %s, want %s", match.Show(got), match.Show(*want))
		return
	}
	e.pass()
}

// trimmed is a reply as equals compares it.
func trimmed(text string) string {
	return norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
}
