package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ocena/internal/base/strict"
)

// opaqueLength is the length from which a value may be a credential although no
// name says so. Hiding shorter ones, such as "acme", would only garble answers.
const opaqueLength = 8

// shortestMasked keeps a stand-in key such as "x" from being found in every word.
const shortestMasked = 6

// Secrets returns, by name, every value that must not be stored or shown.
func (s *Settings) Secrets() map[string]string { return maps.Clone(s.secrets) }

// Snapshot is the settings as JSON, with the environment filled in and each
// secret replaced by its name.
func (s *Settings) Snapshot() string {
	if s.tree.Kind == strict.Null {
		return "{}"
	}
	var text bytes.Buffer
	_ = json.Indent(&text, s.mask(s.tree, s.masker()).JSON(), "", "  ") // a node's JSON is valid
	return text.String()
}

func (s *Settings) masker() *strings.Replacer {
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(s.secrets), func(a, b string) int {
		return cmp.Or(len(s.secrets[b])-len(s.secrets[a]), strings.Compare(a, b))
	}) {
		// A message may hold the value shortened and escaped.
		if value := s.secrets[name]; len(value) >= shortestMasked {
			pairs = append(pairs, strict.Quote(value), `"${`+name+`}"`, value, "${"+name+"}")
		}
	}
	return strings.NewReplacer(pairs...)
}

func (s *Settings) maskProblems(problems strict.Problems) {
	masker := s.masker()
	for i := range problems {
		problems[i].Message = masker.Replace(problems[i].Message)
	}
}

func (s *Settings) mask(n strict.Node, masker *strings.Replacer) strict.Node {
	masked := masker.Replace(n.Text)
	for name, value := range s.secrets {
		if masked == value {
			masked = "${" + name + "}"
		}
	}
	if masked != n.Text {
		n.Kind, n.Text = strict.String, masked
	}
	items := slices.Clone(n.Items())
	for i := range items {
		items[i] = s.mask(items[i], masker)
	}
	return n.With(items)
}

// keep records a secret, unless it is already known by another name.
func (l *loader) keep(name, value string) {
	if value = strings.TrimSpace(value); value == "" || slices.Contains(slices.Collect(maps.Values(l.s.secrets)), value) {
		return
	}
	for l.s.secrets[name] != "" {
		name += "_"
	}
	l.s.secrets[name] = value
}

// words splits a name such as X-Api-Key, DB_PASSWORD or accessToken.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// secretName reports whether a name says that its value is a credential.
func secretName(name string) bool {
	parts := words(name)
	// TOKEN_FILE, AUTH_URL and api_key_env only say where one is.
	if len(parts) == 0 || slices.Contains([]string{"file", "path", "dir", "url", "uri", "endpoint", "host", "env", "name", "type", "mode", "limit"}, parts[len(parts)-1]) {
		return false
	}
	return slices.ContainsFunc(parts, func(word string) bool {
		return slices.Contains([]string{"key", "keys", "auth", "authorization", "bearer", "cookie", "credential", "credentials", "jwt", "pass", "pat", "pwd", "sig", "signature"}, word) ||
			slices.ContainsFunc([]string{"token", "secret", "secrets", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey"}, func(end string) bool { return strings.HasSuffix(word, end) })
	})
}

// ordinary reports whether a value is plainly no credential, wherever it is used.
func ordinary(name, value string) bool {
	return len(value) < opaqueLength || origin(value) != "" ||
		filepath.IsAbs(value) && !strings.ContainsAny(value, "+=") || strings.HasPrefix(value, "./") ||
		slices.ContainsFunc(words(name), func(word string) bool {
			return slices.Contains([]string{"model", "version", "region", "host", "env", "environment", "stage", "level", "mode", "lang", "language", "locale", "provider", "format"}, word)
		})
}

// carrier returns the name of the header, variable or parameter that path sets.
func carrier(path strict.Path) (name string, sent bool) {
	if len(path) < 4 {
		return "", false
	}
	parent := strings.ToLower(path[len(path)-2])
	sent = parent == "headers" || parent == "env"
	if sent || slices.ContainsFunc(path[2:len(path)-1], func(key string) bool { return strings.EqualFold(key, "params") }) {
		name = path[len(path)-1]
	}
	return name, sent
}

func (l *loader) noteVariable(path strict.Path, name, value string) {
	key, sent := carrier(path)
	named := (secretName(name) || secretName(key)) && !under(path, "gate") && !isSwitch(value)
	if named || under(path, "webhook") && len(value) >= opaqueLength || sent && !ordinary(name+" "+key, value) {
		l.keep(name, value)
	}
	l.noteURL(name, value)
}

func isSwitch(value string) bool {
	_, err := strconv.ParseBool(value)
	return err == nil
}

// noteValue finds the credentials that are typed in the file.
func (l *loader) noteValue(path strict.Path, written string, n strict.Node) {
	name := path.String()
	key, sent := carrier(path)
	typed := !strings.Contains(written, "${")
	scheme, credential, _ := strings.Cut(n.Text, " ")
	switch {
	case n.Kind == strict.Pending && strings.HasPrefix(written, "${"):
	case under(path, "webhook"):
		l.keep(name, n.Text)
	case sent && typed && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)):
		l.keep(name, credential)
	case !typed && secretName(key) && len(around(written)) >= opaqueLength:
		l.keep(name, n.Text)
	case typed && secretName(key) && !isSwitch(n.Text), typed && keyShaped(n.Text):
		l.keep(name, n.Text)
	}
	for word := range strings.FieldsSeq(n.Text) {
		l.noteURL(name, word)
	}
}

// around is the text before a value's first variable and after its last. Where
// it is longer than "Bearer ", it may be a credential too.
func around(written string) string {
	before, _, _ := strings.Cut(written, "${")
	return before + written[strings.LastIndex(written, "}")+1:]
}

// keyShaped knows the prefixes that vendors give their keys.
func keyShaped(value string) bool {
	return len(value) >= 20 && !strings.ContainsAny(value, " \n") &&
		slices.ContainsFunc([]string{"sk-", "sk_", "gsk_", "ghp_", "github_pat_", "glpat-", "xoxb-", "AKIA", "AIza", "hf_", "eyJ"}, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}

// noteFlags finds credentials in a command, as in --token VALUE or API_KEY=VALUE.
func (l *loader) noteFlags(items []strict.Node) {
	previous := ""
	for _, item := range items {
		for word := range strings.FieldsSeq(item.Text) {
			name, value, joined := strings.Cut(word, "=")
			if !joined && (strings.HasPrefix(previous, "--") || strings.HasSuffix(previous, ":") || strings.EqualFold(previous, "Bearer")) {
				name, value = previous, word
			}
			if value = strings.Trim(value, `"'`); !strings.ContainsAny(name, "/?=") && secretName(name) && len(value) >= opaqueLength && value[0] != '-' && value[0] != '$' {
				l.keep(strings.Trim(name, `-:"'`), value)
			}
			previous = word
		}
	}
}

// noteURL keeps a URL's password and query values, as written and decoded.
// It cuts the text itself, since a URL that does not parse has them too.
func (l *loader) noteURL(name, address string) {
	_, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return
	}
	keep := func(part, value string, unescape func(string) (string, error)) {
		if strings.HasPrefix(value, "${") { // a variable that is not set
			return
		}
		l.keep(name+"."+part, value)
		if decoded, err := unescape(value); err == nil {
			l.keep(name+"."+part, decoded)
		}
	}
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		if user, password, _ := strings.Cut(authority[:at], ":"); password != "" {
			keep("password", password, url.PathUnescape)
		} else if len(user) > opaqueLength { // a token in the user's place
			keep("user", user, url.PathUnescape)
		}
	}
	_, query, _ := strings.Cut(strings.TrimRight(rest, `"'`), "?")
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); secretName(key) && !isSwitch(value) || !ordinary(key, value) {
			keep(key, value, url.QueryUnescape)
		}
	}
}
