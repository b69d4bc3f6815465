package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"ocena/internal/base/plain"
)

const markPrefix = "[secret:"

// HasMark reports whether text holds a mark such as "[secret:NAME]".
func HasMark(text string) bool { return strings.Contains(text, markPrefix) }

// form is one spelling of a value, and the mark that stands in its place.
type form struct {
	text, mark string
	// spelling names the escaping. It is empty for the value itself.
	spelling string
}

// exactMark also says how the value was spelled, as in "[secret:NAME|url]".
func (f form) exactMark() string {
	if f.spelling == "" {
		return f.mark
	}
	return strings.TrimSuffix(f.mark, "]") + "|" + f.spelling + "]"
}

// markOf needs no escape in JSON or HTML, whatever the name.
func markOf(name string) string {
	safe := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`"'<>&\]`, r) {
			return '_'
		}
		return r
	}, name)
	return markPrefix + safe + "]"
}

// formsOf are a value as it is, and as programs escape it. The spellings' names
// are stored, so they never change.
func formsOf(value, mark string) []form {
	forms := []form{{text: value, mark: mark}}
	add := func(spelling, text string) {
		if text != "" && !slices.ContainsFunc(forms, func(f form) bool { return f.text == text }) {
			forms = append(forms, form{text, mark, spelling})
		}
	}
	inJSON := unquoted(plain.JSON(value))
	add("json", inJSON)
	add("json-html", unquoted(json.Marshal(value)))
	add("json-ascii", escapeNonASCII(inJSON))
	add("json-slash", strings.ReplaceAll(inJSON, "/", `\/`))
	inJSONEnd := len(forms)

	inQuery := url.QueryEscape(value)
	inURL := strings.ReplaceAll(inQuery, "+", "%20")
	add("query", inQuery)
	add("url", inURL)
	add("path", strings.ReplaceAll(inURL, "%2F", "/"))

	inHTML := html.EscapeString(value)
	add("html", inHTML)
	add("html-plus", strings.ReplaceAll(inHTML, "+", "&#43;"))
	add("html-named", strings.ReplaceAll(strings.ReplaceAll(inHTML, "&#34;", "&quot;"), "&#39;", "&#x27;"))

	for skip := range 3 {
		add(fmt.Sprint("base64-", skip), base64Core(value, skip))
	}

	known := len(forms)
	inRepr := reprEscapes.Replace(value)
	add("repr", inRepr)
	add("bytes", escapeBytes(inRepr))
	add("bytes-json", escapeBytes(inJSON))
	// Quoted text is quoted again, as when an error shows a body that holds JSON.
	quoted := slices.Concat(forms[1:inJSONEnd], forms[known:])
	for range 2 {
		known = len(forms)
		for _, f := range quoted {
			add(f.spelling+"+json", unquoted(plain.JSON(f.text)))
			add(f.spelling+"+repr", reprEscapes.Replace(f.text))
		}
		quoted = forms[known:]
	}
	return forms
}

// reprEscapes are those of Python's repr and Node's inspect, between single quotes.
var reprEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// escapeBytes spells what is not ASCII as Python does in bytes.
func escapeBytes(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < 0x80 {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, `\x%02x`, b)
		}
	}
	return out.String()
}

// unquoted takes a string's JSON, which is never an error.
func unquoted(quoted []byte, _ error) string { return string(quoted[1 : len(quoted)-1]) }

func escapeNonASCII(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 0x80 {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// base64Core is the part of the value's base64 that is the same whatever stands
// around it, when its first skip bytes share a group of three with what is before.
// It is empty if so little is left that it could occur by chance.
func base64Core(value string, skip int) string {
	const fewestBytes = 9
	rest := value[min(skip, len(value)):]
	rest = rest[:len(rest)/3*3]
	if len(rest) < fewestBytes {
		return ""
	}
	return base64.StdEncoding.EncodeToString([]byte(rest))
}
