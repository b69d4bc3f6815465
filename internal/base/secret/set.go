// Package secret keeps credentials out of what ocena stores, shows and sends.
// A Collection gathers them by name, and a Set replaces each with "[secret:NAME]".
package secret

import (
	"cmp"
	"slices"
	"strings"

	"ocena/internal/base/plain"
)

// Set hides credentials behind their names. A nil *Set hides nothing.
type Set struct {
	// forms are longest first, since one value may hold another.
	forms []form
	// known are the forms that Reveal can put back, hidden here or not.
	known []form

	byName, exactly, revealer *strings.Replacer

	// These are other selections from the same Collection.
	declared, private, settings, faults *Set
}

// NewSet hides the given credentials.
func NewSet(credentials Values) *Set { return Collection{Declared: credentials}.Set() }

// URLPasswords hides the password wherever one of the URLs is quoted. It is for
// words that may or may not be URLs, such as a command line's.
func URLPasswords(words []string) *Set {
	var forms []form
	for _, word := range words {
		_, address, _ := strings.Cut(word, "://")
		at := strings.LastIndexByte(address, '@')
		user, password, _ := strings.Cut(address[:max(0, at)], ":")
		if password != "" {
			forms = append(forms, form{text: user + ":" + password + "@", mark: user + ":[secret]@"})
		}
	}
	return newSet(forms, nil)
}

func newSet(forms, known []form) *Set {
	forms = slices.Clone(forms)
	slices.SortStableFunc(forms, func(a, b form) int { return cmp.Compare(len(b.text), len(a.text)) })
	var byName, exactly, reveal []string
	// A mark stays as it is, even if a value occurs in it.
	marks := []string{numberEnd, numberEnd}
	for _, f := range known {
		marks = append(marks, f.exactMark(), f.exactMark())
		reveal = append(reveal, f.exactMark(), f.text)
	}
	for _, f := range forms {
		byName = append(byName, f.text, f.mark)
		exactly = append(exactly, f.text, f.exactMark())
	}
	return &Set{
		forms:    forms,
		known:    known,
		byName:   strings.NewReplacer(slices.Concat(marks, byName)...),
		exactly:  strings.NewReplacer(slices.Concat(marks, exactly)...),
		revealer: strings.NewReplacer(reveal...),
	}
}

// Declared has only the credentials that the project names itself, and none that is inherited.
func (s *Set) Declared() *Set { return s.view(func() *Set { return s.declared }) }

// ForSettings also hides the other values that the settings send to the agent.
func (s *Set) ForSettings() *Set { return s.view(func() *Set { return s.settings }) }

// ForFaults hides all that ForSettings does, and passwords that are common words.
func (s *Set) ForFaults() *Set { return s.view(func() *Set { return s.faults }) }

func (s *Set) view(pick func() *Set) *Set {
	if s == nil {
		return nil
	}
	return cmp.Or(pick(), s)
}

// Within has only the values that text holds.
func (s *Set) Within(text string) *Set {
	if s == nil {
		return nil
	}
	var marks []string
	for _, f := range s.forms {
		if strings.Contains(text, f.text) {
			marks = append(marks, f.mark)
		}
	}
	absent := func(f form) bool { return !slices.Contains(marks, f.mark) }
	forms := slices.DeleteFunc(slices.Clone(s.forms), absent)
	return newSet(forms, forms)
}

func (s *Set) empty() bool { return s == nil || len(s.forms) == 0 }

// Hide replaces each value in text with "[secret:NAME]". It also replaces the
// start of one that ends in an ellipsis, since messages quote text cut short.
func (s *Set) Hide(text string) string {
	if s.empty() {
		return text
	}
	return s.hideCut(s.hideWhole(text))
}

func (s *Set) hideWhole(text string) string {
	if !s.In(text) {
		return text
	}
	return s.byName.Replace(text)
}

func (s *Set) hideExactly(text string) string {
	if !s.In(text) {
		return text
	}
	return s.exactly.Replace(text)
}

// In reports whether text holds one of the values.
func (s *Set) In(text string) bool {
	if s.empty() {
		return false
	}
	for i := range s.forms {
		if strings.Contains(text, s.forms[i].text) {
			return true
		}
	}
	return false
}

// Find lists where in text each value starts and ends, for a caller that writes
// its own stand-ins. The places are in no order, and may overlap.
func (s *Set) Find(text string) (places [][2]int) {
	if s.empty() {
		return nil
	}
	for _, f := range s.forms {
		for start := range plain.Indexes(text, f.text) {
			places = append(places, [2]int{start, start + len(f.text)})
		}
	}
	return places
}
