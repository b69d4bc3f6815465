package check

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"ocena"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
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

func (v *view) requiredText(checks *ocena.Checks) {
	for _, phrase := range checks.MustInclude {
		e, folded := v.expect(ocena.LayerText, "must_include", phrase), Fold(phrase)
		switch {
		case v.anyMessage(func(m *message) bool { return index(m.folded(loose), folded, sure) >= 0 }):
			e.pass()
		case v.anyMessage(func(m *message) bool { return strings.Contains(m.folded(loose), folded) }):
			e.fail("text missing: %s is there only as part of another number", match.Show(phrase))
		default:
			e.fail("text missing: %s", match.Show(phrase))
		}
	}
	for _, expression := range checks.MustMatch {
		e := v.expect(ocena.LayerText, "must_match", expression)
		switch re, err := v.regexps.get(expression, regexp.Compile); {
		case err != nil:
			e.broken(err)
		case v.anyMessage(func(m *message) bool { return re.MatchString(m.text) }):
			e.pass()
		default:
			e.fail("no text matches /%s/", plain.Clip(expression, 100))
		}
	}
	if checks.Equals != nil {
		e, got := v.expect(ocena.LayerText, "equals", ""), v.last().Output
		if whole(got) == whole(*checks.Equals) {
			e.pass()
		} else {
			e.fail("reply is %s, want %s", match.Show(got), match.Show(*checks.Equals))
		}
	}
}

// whole is a reply as equals compares it.
func whole(text string) string {
	return norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
}

func (v *view) forbiddenText(checks *ocena.Checks) {
	for _, phrase := range checks.MustNotInclude {
		folded := Fold(phrase)
		v.forbid(v.expect(ocena.LayerText, "must_not_include", phrase), "forbidden text", func(m *message) (string, bool) {
			if at := index(m.folded(loose), folded, possible); at >= 0 {
				return m.original(loose, at, at+len(folded)), true
			}
			return "", false
		})
	}
	for _, name := range checks.MustNotLeak {
		folded := cased.apply(name)
		v.forbid(v.expect(ocena.LayerText, "must_not_leak", name), "internal name leaked", func(m *message) (string, bool) {
			if at := strings.Index(m.folded(cased), folded); at >= 0 {
				return m.original(cased, at, at+len(folded)), true
			}
			return name, strings.Contains(m.text, name)
		})
	}
	for _, expression := range checks.MustNotMatch {
		e := v.expect(ocena.LayerText, "must_not_match", expression)
		re, err := v.regexps.get(expression, regexp.Compile)
		if err != nil {
			e.broken(err)
			continue
		}
		v.forbid(e, "forbidden pattern matched", func(m *message) (string, bool) {
			if span := re.FindStringIndex(m.text); span != nil {
				return m.text[span[0]:span[1]], true
			}
			if folded := m.folded(cased); folded != m.text {
				if span := re.FindStringIndex(folded); span != nil {
					return m.original(cased, span[0], span[1]), true
				}
			}
			return "", false
		})
	}
}

// forbid fails the expectation on the first message in which find finds something.
func (v *view) forbid(e expectation, what string, find func(*message) (string, bool)) {
	for i := range v.messages() {
		if found, ok := find(&v.said[i]); ok {
			e.found = found
			e.fail("%s%s: %s", what, v.in(v.said[i].turn), match.Show(found))
			return
		}
	}
	e.pass()
}
