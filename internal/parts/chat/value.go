package chat

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth bounds how far wrappers are followed.
const maxDepth = 12

// Decode unwraps a value that was stored as text: JSON, however often it was
// encoded, or a dictionary as Python prints it.
func Decode(value gjson.Result) gjson.Result {
	for value.Type == gjson.String {
		text := strings.TrimSpace(value.Str)
		if text == "" || !strings.Contains(`{["`, text[:1]) && text != "null" {
			break
		}
		if Valid(text) != nil {
			if text = fromPython(text); Valid(text) != nil {
				break
			}
		}
		value = gjson.Parse(text)
	}
	return value
}

// Filled reports whether a value holds anything. OpenInference hides values
// behind a marker, which is as good as none.
func Filled(value gjson.Result) bool {
	text := value.Raw
	if value.Type == gjson.String {
		text = strings.TrimSpace(value.Str)
	}
	return text != "" && text != "null" && text != "{}" && text != "[]" && text != "__REDACTED__"
}

// Quote is text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // every string has a JSON form
	return string(quoted)
}

// Object is a JSON object's members by key, in lower case and without
// underscores, since every SDK spells them its own way.
type Object map[string]gjson.Result

// Members is nil unless value is an object. Null members are left out.
func Members(value gjson.Result) Object {
	if !value.IsObject() {
		return nil
	}
	o := Object{}
	value.ForEach(func(key, member gjson.Result) bool {
		if member.Type != gjson.Null {
			o[PlainKey(key.Str)] = member
		}
		return true
	})
	return o
}

// PlainKey is a key as an Object has it.
func PlainKey(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }

// First is the first of the members that holds anything, or else that exists.
func (o Object) First(keys ...string) gjson.Result {
	var empty gjson.Result
	for _, key := range keys {
		if value, ok := o[key]; Filled(value) {
			return value
		} else if ok && !empty.Exists() && value.Str != "__REDACTED__" {
			empty = value
		}
	}
	return empty
}

// fromPython rewrites Python's literals as JSON. Anything else in the text
// leaves the result invalid.
func fromPython(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '\'', '"':
			var value strings.Builder
			rest := text[i+1:]
			for rest != "" && rest[0] != c {
				r, _, tail, err := strconv.UnquoteChar(rest, c)
				if err != nil {
					return ""
				}
				value.WriteRune(r)
				rest = tail
			}
			if rest == "" {
				return ""
			}
			out.WriteString(Quote(value.String()))
			i = len(text) - len(rest)
		case 'N', 'T', 'F':
			for python, word := range map[string]string{"None": "null", "True": "true", "False": "false"} {
				if strings.HasPrefix(text[i:], python) {
					out.WriteString(word)
					i += len(python) - 1
					c = 0
					break
				}
			}
			if c != 0 {
				return ""
			}
		case '(':
			out.WriteByte('[')
		case ')':
			out.WriteByte(']')
		default:
			out.WriteByte(c)
		}
	}
	if text[0] == '"' { // a string in quotes is no dictionary
		return ""
	}
	return out.String()
}

// FirstFilled is the first value that holds anything, or else that is not null.
func FirstFilled(values ...gjson.Result) gjson.Result {
	at := slices.IndexFunc(values, Filled)
	if at < 0 { // {} is still the arguments of a call that takes none
		at = max(0, slices.IndexFunc(values, func(value gjson.Result) bool { return value.Type != gjson.Null }))
	}
	return values[at]
}
