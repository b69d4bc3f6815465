package secret

import (
	"maps"
	"slices"
	"strings"

	"ocena/internal/base/strict"
)

// Shorter values would match ordinary text.
const (
	minLength       = 6
	minListedLength = 4
)

// placeholders are what local servers and examples take for a key. Everyone knows
// them, and hiding one would rewrite "reset my password" before a judge read it.
var placeholders = []string{
	"123456", "changeme", "default", "example", "ollama", "password", "placeholder", "postgres", "secret", "testing",
}

// Collection is a project's secrets, sorted by where each must be hidden.
type Collection struct {
	// Listed are named under `secrets`, and Declared are the settings' other
	// credentials and ocena's own. Inherited are those of the environment. All
	// three are hidden everywhere.
	Listed, Declared, Inherited Values
	// Private are the other values that the settings send to the agent, such as a
	// tenant's name. They are hidden in settings and faults, but not in transcripts,
	// where a judge may have to read them.
	Private Values
	// Common are inherited passwords that may as well be ordinary words. They are
	// hidden only in faults.
	Common Values
}

// NewCollection is an empty one, ready to be added to.
func NewCollection() Collection { return Collection{Values{}, Values{}, Values{}, Values{}, Values{}} }

// Clone is a copy that can be added to apart from c.
func (c Collection) Clone() Collection {
	copied := NewCollection()
	for i, values := range copied.groups() {
		maps.Copy(values, c.groups()[i])
	}
	return copied
}

func (c Collection) groups() []Values {
	return []Values{c.Listed, c.Declared, c.Inherited, c.Private, c.Common}
}

// Has reports whether value is one of the secrets, however short.
func (c Collection) Has(value string) bool {
	return slices.ContainsFunc(c.groups(), func(v Values) bool { return v.nameOf(value) != "" })
}

// Set hides the credentials. Its ForSettings and ForFaults hide the rest as well.
func (c Collection) Set() *Set {
	list := formList{names: Values{}}
	list.add(c.Listed, func(value string) bool { return len(value) >= minListedLength })
	declared := list.add(c.Declared, worthHiding)
	credentials := list.add(c.Inherited, worthHiding)
	settings := list.add(c.Private, worthHiding)
	faults := list.add(c.Common, worthHiding)
	if len(faults) == 0 {
		return nil
	}
	private := settings[len(credentials):]
	s := newSet(credentials, list.known)
	s.declared = newSet(declared, list.known)
	s.private = newSet(private, private)
	s.settings = newSet(settings, list.known)
	s.faults = newSet(faults, list.known)
	return s
}

func worthHiding(value string) bool {
	return len(value) >= minLength && !slices.Contains(placeholders, value)
}

// formList gives each name one value, and hides each value under its first name.
type formList struct {
	names         Values
	hidden, known []form
}

// add returns all the forms to hide so far.
func (l *formList) add(values Values, wanted func(value string) bool) []form {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if !wanted(value) || l.names[name] == value {
			continue
		}
		isNew := l.names.nameOf(value) == ""
		forms := formsOf(value, markOf(l.names.put(name, value)))
		l.known = append(l.known, forms...)
		if isNew {
			l.hidden = append(l.hidden, forms...)
		}
	}
	return l.hidden
}

// Unexpander returns what hides the values in settings, where each is written
// back as ${NAME}. A setting that is nothing but a secret is hidden however short.
func (c Collection) Unexpander() func(text string) string {
	all := Values{}
	var forms []form
	for _, values := range c.groups() {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			value := values[name]
			variable := "${" + name + "}"
			all.Add(name, value)
			if len(value) >= minLength || c.Listed[name] != "" && len(value) >= minListedLength {
				forms = append(forms, form{text: strict.Quote(value), mark: `"` + variable + `"`})
				forms = append(forms, formsOf(value, variable)...)
			}
		}
	}
	set := newSet(forms, nil)
	return func(text string) string {
		if name := all.nameOf(text); name != "" {
			return "${" + name + "}"
		}
		return set.Hide(text)
	}
}

// Values are secrets by name.
type Values map[string]string

// Add records a secret, unless it is already known by another name.
func (v Values) Add(name, value string) {
	value = strings.TrimSpace(value)
	if value != "" && v.nameOf(value) == "" {
		v.put(name, value)
	}
}

// put returns the name that it used, which differs if the given one is taken.
func (v Values) put(name, value string) string {
	for v[name] != "" {
		name += "_"
	}
	v[name] = value
	return name
}

func (v Values) nameOf(value string) string {
	for name, known := range v {
		if known == value {
			return name
		}
	}
	return ""
}
