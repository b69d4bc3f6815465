package secret

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"ocena/internal/base/strict"
)

// Values are secrets by name.
type Values map[string]string

// Add records a secret, unless it is already known by another name.
func (v Values) Add(name, value string) {
	value = strings.TrimSpace(value)
	if value == "" || v.Has(value) {
		return
	}
	for v[name] != "" {
		name += "_"
	}
	v[name] = value
}

// Has reports whether value is one of the secrets, however short.
func (v Values) Has(value string) bool { return v.nameOf(value) != "" }

func (v Values) nameOf(value string) string {
	for name, known := range v {
		if known == value {
			return name
		}
	}
	return ""
}

// AddURL records a URL's password and query values, as written and decoded.
// It cuts the text itself, since a URL that does not parse has them too.
func (v Values) AddURL(name, address string) {
	_, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		return
	}
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndex(authority, "@")
	user, password, _ := strings.Cut(authority[:max(0, at)], ":")
	if password != "" {
		v.addEscaped(name+".password", password, url.PathUnescape)
	} else if len(user) > OpaqueLength { // a token in the user's place
		v.addEscaped(name+".user", user, url.PathUnescape)
	}
	_, query, _ := strings.Cut(strings.TrimRight(rest, `"'`), "?")
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if IsNamed(key, value) || !IsOrdinary(key, value) {
			v.addEscaped(name+"."+key, value, url.QueryUnescape)
		}
	}
}

func (v Values) addEscaped(name, value string, unescape func(string) (string, error)) {
	if strings.HasPrefix(value, "${") { // a variable that is not set
		return
	}
	v.Add(name, value)
	if decoded, err := unescape(value); err == nil {
		v.Add(name, decoded)
	}
}

// AddFlags records the credentials in a command, as in --token VALUE or API_KEY=VALUE.
func (v Values) AddFlags(command string) {
	previous := ""
	for word := range strings.FieldsSeq(command) {
		name, value, joined := strings.Cut(word, "=")
		if !joined && takesValue(previous) {
			name, value = previous, word
		}
		previous = word
		value = strings.Trim(value, `"'`)
		if len(value) < OpaqueLength || value[0] == '-' || value[0] == '$' {
			continue
		}
		if !strings.ContainsAny(name, "/?=") && IsNamed(name, value) {
			v.Add(strings.Trim(name, `-:"'`), value)
		}
	}
}

func takesValue(word string) bool {
	return strings.HasPrefix(word, "--") || strings.HasSuffix(word, ":") || strings.EqualFold(word, "Bearer")
}

// Unexpander returns what hides the values in settings, where each is written
// back as ${NAME}. A setting that is nothing but a secret is hidden however short.
func (v Values) Unexpander() func(text string) string {
	var forms []form
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if len(v[name]) < minLength {
			continue
		}
		variable := "${" + name + "}"
		forms = append(forms, form{strict.Quote(v[name]), `"` + variable + `"`})
		for _, text := range spellings(v[name]) {
			forms = append(forms, form{text, variable})
		}
	}
	set := newSet(forms, nil)
	return func(text string) string {
		if name := v.nameOf(text); name != "" {
			return "${" + name + "}"
		}
		return set.Hide(text)
	}
}
