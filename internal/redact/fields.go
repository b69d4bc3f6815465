package redact

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// maxFieldDepth bounds the work on deep JSON, which is read once a level.
const maxFieldDepth = 32

// Fields lists the private values that the keys of a JSON text give away, such
// as customer_name or user.id, also in JSON that is a string inside it.
func Fields(data string) []Private {
	f := fieldSet{seen: map[Private]bool{}}
	f.walk(gjson.Parse(data), "", "", 0)
	return f.found
}

type fieldSet struct {
	found []Private
	seen  map[Private]bool
}

func (f *fieldSet) add(values ...Private) {
	for _, p := range values {
		if !f.seen[p] {
			p.Value = strings.Clone(p.Value) // or it would hold its whole trace in memory
			f.seen[p] = true
			f.found = append(f.found, p)
		}
	}
}

// walk reads a value that stands under key, in an object that stands under owner.
func (f *fieldSet) walk(value gjson.Result, owner, key string, depth int) {
	switch {
	case depth > maxFieldDepth:
	case value.IsArray():
		value.ForEach(func(_, item gjson.Result) bool { f.walk(item, owner, key, depth+1); return true })
	case value.IsObject():
		var name gjson.Result
		personal := false
		value.ForEach(func(k, item gjson.Result) bool {
			inner := plainKey(k.Str)
			if kind := fieldKind(key, inner); item.Type == gjson.String && (kind == Email || kind == Phone || kind == Birthday) {
				personal = true
			}
			if inner == "name" {
				name = item
			}
			f.walk(item, key, inner, depth+1)
			return true
		})
		if personal { // a bare name is a product's or a tool's, unless it stands beside these
			f.walk(name, "", "fullname", depth+1)
		}
	case value.Type == gjson.String && strings.IndexAny(value.Str, `{["`) == 0 && holdsJSON(value.Str):
		f.walk(gjson.Parse(value.Str), owner, key, depth+1)
	case value.Type == gjson.String || value.Type == gjson.Number:
		text := strings.TrimSpace(value.String())
		if kind := plausible(fieldKind(owner, key), key, text); kind != "" {
			f.add(Private{kind, text})
		}
		f.add(introduced(text)...)
	}
}

// plainKey makes customer_name, customerName and "Customer name" one key. Of a
// dotted key it keeps the last two parts.
func plainKey(key string) string {
	if last := strings.LastIndexByte(key, '.'); last > 0 {
		if tail := plainKey(key[last+1:]); fieldKind("", tail) != "" {
			return tail
		}
		key = key[strings.LastIndexByte(key[:last], '.')+1:]
	}
	return strings.ToLower(alphanumerics(key))
}

func fieldKind(owner, key string) Kind {
	if kind := fieldKinds()[key]; kind != "" {
		return kind
	}
	if key == "name" || key == "id" || key == "number" || key == "first" || key == "last" || key == "line1" {
		if kind := fieldKinds()[owner+key]; kind != "" {
			return kind
		}
		return fieldKinds()[strings.TrimSuffix(owner, "s")+key]
	}
	switch {
	case strings.HasSuffix(key, "email"):
		return Email
	case strings.HasSuffix(key, "phone"), strings.HasSuffix(key, "phonenumber"):
		return Phone
	case strings.HasSuffix(key, "password"), strings.HasSuffix(key, "apikey"), strings.HasSuffix(key, "secret"):
		return Key
	}
	return ""
}

// plausible is the kind of a field's value, or none if the value is a
// placeholder or prose, which must not be replaced wherever it occurs.
func plausible(kind Kind, key, value string) Kind {
	if kind == "" || value == "" || len(value) > 200 || notNames().has(strings.ToLower(value)) {
		return ""
	}
	words, digits := len(strings.Fields(value)), len(digitsOf(value))
	switch {
	case kind != Key && words == 1 && strings.Contains(value[1:], "@"):
		return Email
	case kind == Name && digits > 0 && words == 1:
		return Identifier
	case kind == Name && (words > 5 || digits > 0 || strings.ContainsAny(value, "?!:{<")),
		kind == Name && people().has(key) && !capitalised(value),
		kind == Email,
		(kind == Phone || kind == Card || kind == Bank || kind == Birthday) && digits < 4,
		kind == Street && (words < 2 || digits == 0),
		(kind == Key || kind == Identifier) && words > 2:
		return ""
	}
	return kind
}

func capitalised(text string) bool {
	for _, word := range strings.Fields(text) {
		if unicode.IsLower([]rune(word)[0]) && !notNames().has(word) {
			return false
		}
	}
	return true
}

const fullName = `\p{Lu}[\pL'’-]+(?: \p{Lu}[\pL'’-]+){0,2}`

var (
	nameLabel = lazy(`(?i:\b(?:my|customer|user|full|first|last|given|family|patient|passenger)(?:'s)?[ _]name)(?: is|["']?:) *["']?(` + fullName + `)`)
	greeting  = lazy(`^(?:Hi|Hello|Hey|Dear) (?:(?:Mrs?|Ms|Dr)\.? )?(` + fullName + `),`)
	mailName  = lazy(`(?:^|[\n:,"] ?)(` + fullName + `)"? $`)
)

// introduced lists the names that text states outright: "my name is Ann
// Lee", "Ann Lee <ann@example.com>", or the greeting "Hi Ann,".
func introduced(text string) (found []Private) {
	if m := greeting().FindStringSubmatch(text[:min(len(text), 80)]); m != nil {
		found = append(found, Private{Name, m[1]})
	}
	for at := 0; ; at++ {
		next := strings.Index(text[at:], "ame")
		if next < 0 {
			break
		}
		at += next
		if after := text[at+3:]; strings.HasPrefix(after, " is") || strings.IndexAny(after[:min(1, len(after))], `:'"`) == 0 {
			if m := nameLabel().FindStringSubmatch(text[max(0, at-14):min(len(text), at+80)]); m != nil {
				found = append(found, Private{Name, m[1]})
			}
		}
	}
	for _, email := range emails(text) {
		if before, bracketed := strings.CutSuffix(text[max(0, email.start-80):email.start], "<"); bracketed {
			if m := mailName().FindStringSubmatch(before); m != nil {
				found = append(found, Private{Name, m[1]})
			}
		}
	}
	return found
}
