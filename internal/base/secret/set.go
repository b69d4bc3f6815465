// Package secret keeps credentials out of what ocena stores, shows and sends.
package secret

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"ocena/internal/base/plain"
)

// Shorter values would match ordinary text.
const minSecretLength = 6

// placeholders are what local servers and examples take for a key. Everyone knows
// them, and hiding one would rewrite "reset my password" before a judge read it.
var placeholders = []string{"123456", "changeme", "default", "example", "ollama", "password", "placeholder", "postgres", "secret", "testing"}

const secretMark = "[secret:"

// Set hides the values of keys and tokens behind their names. A nil
// *Set hides nothing.
type Set struct {
	forms              []string
	hide, reveal, json *strings.Replacer
}

// NewSet takes values by name.
func NewSet(values map[string]string) *Set {
	names := slices.Collect(maps.Keys(values))
	// Longest first, since one value may hold another.
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(values[b])-len(values[a]), cmp.Compare(a, b)) })
	s := new(Set)
	var hide, reveal, inJSON []string
	for _, name := range names {
		value, mark := values[name], secretMark+inString(name, false)+"]"
		if len(value) < minSecretLength || slices.Contains(placeholders, value) {
			continue
		}
		for _, form := range slices.Compact([]string{value, inString(value, false), inString(value, true),
			strings.ReplaceAll(value, "/", `\/`), url.QueryEscape(value)}) {
			s.forms = append(s.forms, form)
			hide = append(hide, form, mark)
		}
		reveal, inJSON = append(reveal, mark, value), append(inJSON, mark, inString(value, false))
	}
	if len(s.forms) == 0 {
		return nil
	}
	s.hide, s.reveal, s.json = strings.NewReplacer(hide...), strings.NewReplacer(reveal...), strings.NewReplacer(inJSON...)
	return s
}

// inString is text as it stands inside a JSON string.
func inString(text string, escapeHTML bool) string {
	encode := plain.JSON
	if escapeHTML {
		encode = json.Marshal
	}
	quoted, _ := encode(text) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}

// In reports whether text holds a secret's value.
func (s *Set) In(text string) bool {
	return s != nil && slices.ContainsFunc(s.forms, func(form string) bool { return strings.Contains(text, form) })
}

// Hide replaces each value with "[secret:NAME]".
func (s *Set) Hide(text string) string {
	if !s.In(text) {
		return text
	}
	return s.hide.Replace(text)
}

// HideJSON is Hide for JSON, which stays valid.
func (s *Set) HideJSON(data json.RawMessage) json.RawMessage {
	if !s.In(string(data)) {
		return data
	}
	if hidden := []byte(s.hide.Replace(string(data))); json.Valid(hidden) {
		return hidden
	}
	// The value stood outside a string, so no mark fits in its place.
	return []byte(`"` + inString(s.hide.Replace(string(data)), false) + `"`)
}

func hasMark(text string) bool { return strings.Contains(text, secretMark) }

// Reveal undoes Hide, for the secrets that are known.
func (s *Set) Reveal(text string) string {
	if s == nil || !hasMark(text) {
		return text
	}
	return s.reveal.Replace(text)
}

// RevealJSON undoes HideJSON, for the secrets that are known.
func (s *Set) RevealJSON(data json.RawMessage) json.RawMessage {
	if s == nil || !hasMark(string(data)) {
		return data
	}
	return []byte(s.json.Replace(string(data)))
}
