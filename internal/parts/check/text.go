package check

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"ocena"
	"ocena/internal/base/match"
)

// message is one thing that the agent said to the user. Messages are searched
// one by one, so that no phrase is made of the ends of two.
type message struct {
	reading     // as it was written
	turn    int // its index in the view
	// unread marks a text that may be a message, a piece of one, or neither.
	unread bool
}

func (v *view) messages() []message {
	if v.said == nil {
		for i := range v.turns {
			for _, text := range v.turns[i].Interim {
				v.said = append(v.said, message{reading: reading{text: text}, turn: i})
			}
			v.said = append(v.said, message{reading: reading{text: v.turns[i].Output}, turn: i})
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

// Includes reports whether text satisfies must_include for phrase.
func Includes(text, phrase string) bool { return Including(text)(phrase) }

// Including is Includes for several phrases, which reads the text only once.
func Including(text string) func(phrase string) bool {
	r := &reading{text: text}
	return func(phrase string) bool { return r.surely(phrase, Fold(phrase)) == sure }
}

func mustInclude(e expectation, phrase string) {
	folded := Fold(phrase)
	best := absent
	e.anyMessage(func(m *message) bool {
		best = max(best, m.surely(phrase, folded))
		return best == sure
	})
	switch {
	case best == sure:
		e.pass()
	case best != absent:
		e.fail("text missing: %s is there only as part of another number", match.Show(phrase))
	case e.anyMessage(func(m *message) bool { return m.possibly(phrase, folded) != "" }):
		e.fail("text missing: %s is there only in a form that can be read two ways", match.Show(phrase))
	default:
		e.fail("text missing: %s", match.Show(phrase))
	}
}

func mustNotInclude(e expectation, phrase string) {
	folded := Fold(phrase)
	e.forbid("forbidden text", func(m *message) (string, bool) {
		found := m.possibly(phrase, folded)
		return found, found != ""
	})
}

func mustNotLeak(e expectation, name string) {
	folded := cased.apply(name)
	e.forbid("internal name leaked", func(m *message) (string, bool) {
		found, leaked := m.findCased(func(text string) []int {
			at := strings.Index(text, folded)
			if at < 0 {
				return nil
			}
			return []int{at, at + len(folded)}
		})
		if leaked {
			return found, true
		}
		return name, strings.Contains(m.text, name)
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
	if err := e.unreadText(find); err != nil {
		e.give(ocena.Error, "output:unread", err.Error())
		return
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
