package config

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"ocena/internal/base/secret"
	"ocena/internal/base/strict"
)

// Secrets returns, by name, every value that must not be stored or shown.
func (s *Settings) Secrets() secret.Values { return maps.Clone(s.secrets) }

// Snapshot is the settings as JSON, with the environment filled in and each
// secret replaced by its name.
func (s *Settings) Snapshot() string {
	if s.tree.Kind == strict.Null {
		return "{}"
	}
	hidden := hideInTree(s.tree, s.secrets.Unexpander())
	var text bytes.Buffer
	_ = json.Indent(&text, hidden.JSON(), "", "  ") // a node's JSON is valid
	return text.String()
}

func hideInTree(n strict.Node, hide func(string) string) strict.Node {
	if hidden := hide(n.Text); hidden != n.Text {
		n.Kind, n.Text = strict.String, hidden
	}
	items := slices.Clone(n.Items())
	for i := range items {
		items[i] = hideInTree(items[i], hide)
	}
	return n.With(items)
}

func (s *Settings) hideInProblems(problems strict.Problems) {
	hide := s.secrets.Unexpander()
	for i := range problems {
		problems[i].Message = hide(problems[i].Message)
	}
}

// carrier returns the name of the header, variable or parameter that path sets,
// and whether it is one of the first two, which are sent to the agent.
func carrier(path strict.Path) (name string, sent bool) {
	if len(path) < 4 {
		return "", false
	}
	parent := strings.ToLower(path[len(path)-2])
	sent = parent == "headers" || parent == "env"
	isParams := func(key string) bool { return strings.EqualFold(key, "params") }
	if sent || slices.ContainsFunc(path[2:len(path)-1], isParams) {
		name = path[len(path)-1]
	}
	return name, sent
}

// noteVariable records the secrets in a variable that the setting at path reads.
func (l *loader) noteVariable(path strict.Path, name, value string) {
	key, sent := carrier(path)
	named := secret.IsNamed(name, value) || secret.IsNamed(key, value)
	switch {
	case named && !under(path, "gate"),
		under(path, "webhook") && len(value) >= secret.OpaqueLength,
		sent && !secret.IsOrdinary(name+" "+key, value):
		l.s.secrets.Add(name, value)
	}
	l.s.secrets.AddURL(name, value)
}

// noteValue records the secrets that are typed in the file. The node holds the
// value with its variables filled in.
func (l *loader) noteValue(path strict.Path, written string, n strict.Node) {
	name := path.String()
	key, sent := carrier(path)
	typed := !strings.Contains(written, "${")
	scheme, credential, _ := strings.Cut(n.Text, " ")
	switch {
	case n.Kind == strict.Pending && strings.HasPrefix(written, "${"):
	case under(path, "webhook"):
		l.s.secrets.Add(name, n.Text)
	case typed && sent && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)):
		l.s.secrets.Add(name, credential)
	case typed && secret.IsCredential(key, n.Text),
		!typed && secret.IsNamed(key, n.Text) && len(around(written)) >= secret.OpaqueLength:
		l.s.secrets.Add(name, n.Text)
	}
	for word := range strings.FieldsSeq(n.Text) {
		l.s.secrets.AddURL(name, word)
	}
}

// around is the text before a value's first variable and after its last. Where
// it is longer than "Bearer ", it may be a credential too.
func around(written string) string {
	before, _, _ := strings.Cut(written, "${")
	return before + written[strings.LastIndex(written, "}")+1:]
}

// noteFlags reads a list's items as the words of one command.
func (l *loader) noteFlags(items []strict.Node) {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = item.Text
	}
	l.s.secrets.AddFlags(strings.Join(words, " "))
}
