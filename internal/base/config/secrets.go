package config

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"ocena/internal/base/secret"
	"ocena/internal/base/strict"
)

// Secrets are the values in the settings that must not be stored or shown.
func (s *Settings) Secrets() secret.Collection { return s.secrets.Clone() }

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
	// A section is a kind and a name, as in judges.strict, but for the one simulator.
	section := 2
	if under(path, "simulator") {
		section = 1
	}
	if len(path) < section+2 {
		return "", false
	}
	parent := strings.ToLower(path[len(path)-2])
	sent = parent == "headers" || parent == "env"
	isParams := func(key string) bool { return strings.EqualFold(key, "params") }
	if sent || slices.ContainsFunc(path[section:len(path)-1], isParams) {
		name = path[len(path)-1]
	}
	return name, sent
}

// noteVariable records the secrets in a variable that the setting at path reads.
func (l *loader) noteVariable(path strict.Path, name, value string) {
	key, sent := carrier(path)
	credential := secret.IsCredential(name, value) || secret.IsNamed(key, value)
	switch {
	case credential && !under(path, "gate"), under(path, "webhook") && len(value) >= secret.OpaqueLength:
		l.s.secrets.Declared.AddCredential(name, value)
	case sent && !secret.IsOrdinary(name+" "+key, value):
		l.s.secrets.Private.Add(name, value)
	}
	l.noteURL(name, value)
}

// noteValue records the secrets that are typed in the file. The node holds the
// value with its variables filled in.
func (l *loader) noteValue(path strict.Path, written string, n strict.Node) {
	if n.Kind == strict.Pending && strings.HasPrefix(written, "${") {
		l.noteURLs(path, n.Text)
		return
	}
	name := path.String()
	key, sent := carrier(path)
	typed := !strings.Contains(written, "${")
	_, token, hasScheme := secret.CutScheme(n.Text)
	switch {
	case under(path, "webhook"):
		l.s.secrets.Declared.Add(name, n.Text)
	case sent && hasScheme && n.Kind != strict.Pending:
		l.s.secrets.Declared.Add(name, token)
		l.s.secrets.Declared.AddParts(name, n.Text)
	case typed && secret.IsCredential(key, n.Text),
		!typed && secret.IsNamed(key, n.Text) && len(around(written)) >= secret.OpaqueLength:
		l.s.secrets.Declared.AddCredential(name, n.Text)
	}
	l.noteURLs(path, n.Text)
}

func (l *loader) noteURLs(path strict.Path, text string) {
	for word := range strings.FieldsSeq(text) {
		l.noteURL(path.String(), word)
	}
}

func (l *loader) noteURL(name, address string) {
	l.s.secrets.Declared.AddURL(name, address)
	l.s.secrets.Private.AddQuery(name, address)
}

// noteListed records the values behind the names under `secrets`.
func (l *loader) noteListed() {
	for i, name := range l.s.SecretNames {
		name = strings.TrimSuffix(strings.TrimPrefix(name, "${"), "}")
		values := carriedBy(name, l.s.tree, nil)
		if value := l.variable(name); value != "" {
			values = append(values, value)
		}
		// A variable may well be unset, as when old runs are read.
		if values == nil && (!isVariable(name) || name != strings.ToUpper(name)) {
			l.report(strict.Path{"secrets", strconv.Itoa(i + 1)}, "no variable, header or env entry has this name; "+
				"list a secret by its name, as in DB_LOGIN, and never by its value")
		}
		for _, value := range values {
			l.s.secrets.Listed.AddCredential(name, value)
		}
	}
}

// carriedBy lists the values of the headers, env entries and parameters of that name.
func carriedBy(name string, n strict.Node, path strict.Path) (values []string) {
	key, _ := carrier(path)
	if strings.EqualFold(key, name) && (n.Kind == strict.String || n.Kind == strict.Number) {
		return []string{n.Text}
	}
	for _, item := range n.Items() {
		values = append(values, carriedBy(name, item, path.To(item.Key))...)
	}
	return values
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
	l.s.secrets.Declared.AddFlags("", strings.Join(words, " "))
}
