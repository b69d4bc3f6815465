// Package secret keeps credentials out of what ocena stores, shows and sends.
// Values collects them by name, and a Set replaces each with "[secret:NAME]".
package secret

import (
	"cmp"
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"

	"ocena/internal/base/plain"
)

// Shorter values would match ordinary text.
const minLength = 6

// placeholders are what local servers and examples take for a key. Everyone knows
// them, and hiding one would rewrite "reset my password" before a judge read it.
var placeholders = []string{
	"123456", "changeme", "default", "example", "ollama", "password", "placeholder", "postgres", "secret", "testing",
}

const markPrefix = "[secret:"

// Set hides values behind their names. A nil *Set hides nothing.
type Set struct {
	// forms are longest first, since one value may hold another.
	forms           []form
	hider, revealer *strings.Replacer
}

// form is one spelling of a value, and what stands in its place.
type form struct{ text, mark string }

// NewSet hides the values in each of their usual spellings.
func NewSet(values Values) *Set {
	var forms []form
	var reveal []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if len(value) < minLength || slices.Contains(placeholders, value) {
			continue
		}
		mark := markOf(name)
		for _, text := range spellings(value) {
			forms = append(forms, form{text, mark})
		}
		reveal = append(reveal, mark, value)
	}
	return newSet(forms, reveal)
}

// URLPasswords hides the password wherever one of the URLs is quoted. It is for
// words that may or may not be URLs, such as a command line's.
func URLPasswords(words []string) *Set {
	var forms []form
	for _, word := range words {
		_, address, _ := strings.Cut(word, "://")
		at := strings.LastIndexByte(address, '@')
		user, password, _ := strings.Cut(address[:max(0, at)], ":")
		if password != "" {
			forms = append(forms, form{user + ":" + password + "@", user + ":[secret]@"})
		}
	}
	return newSet(forms, nil)
}

func newSet(forms []form, reveal []string) *Set {
	if len(forms) == 0 {
		return nil
	}
	slices.SortStableFunc(forms, func(a, b form) int { return cmp.Compare(len(b.text), len(a.text)) })
	var hide []string
	for _, f := range forms {
		hide = append(hide, f.text, f.mark)
	}
	return &Set{forms, strings.NewReplacer(hide...), strings.NewReplacer(reveal...)}
}

// markOf needs no escape in JSON or HTML, whatever the name.
func markOf(name string) string {
	safe := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`"'<>&\`, r) {
			return '_'
		}
		return r
	}, name)
	return markPrefix + safe + "]"
}

// spellings are a value as it is, and as JSON, a URL and HTML escape it.
func spellings(value string) []string {
	inJSON, _ := plain.JSON(value) // a string always encodes
	inSafeJSON, _ := json.Marshal(value)
	inHTML := html.EscapeString(value)
	var distinct []string
	for _, text := range []string{
		value,
		string(inJSON[1 : len(inJSON)-1]),
		string(inSafeJSON[1 : len(inSafeJSON)-1]),
		strings.ReplaceAll(value, "/", `\/`),
		url.QueryEscape(value),
		inHTML,
		strings.ReplaceAll(inHTML, "+", "&#43;"),
	} {
		if !slices.Contains(distinct, text) {
			distinct = append(distinct, text)
		}
	}
	return distinct
}

// Hide replaces each value in text with "[secret:NAME]". It also replaces the
// start of one that ends in an ellipsis, since messages quote text cut short.
func (s *Set) Hide(text string) string {
	if s == nil {
		return text
	}
	return s.hideCut(s.hideWhole(text))
}

func (s *Set) hideWhole(text string) string {
	if !s.In(text) {
		return text
	}
	return s.hider.Replace(text)
}

// In reports whether text holds one of the values.
func (s *Set) In(text string) bool {
	return s != nil && slices.ContainsFunc(s.forms, func(f form) bool { return strings.Contains(text, f.text) })
}

// Find lists where in text each value starts and ends, for a caller that writes
// its own stand-ins. The places are in no order, and may overlap.
func (s *Set) Find(text string) (places [][2]int) {
	if s == nil {
		return nil
	}
	for _, f := range s.forms {
		for start := range plain.Indexes(text, f.text) {
			places = append(places, [2]int{start, start + len(f.text)})
		}
	}
	return places
}
