package secret

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"ocena/internal/base/plain"
)

// Format 1 hid values in the text of JSON. So a mark may stand where a number was,
// or after a backslash, and a transcript's JSON that this broke was stored as a string.

var brokenToken = plain.Regexp(`"(?:[^"\\]|\\.)*"|[-+.\d]*(?:\[secret:[^\]"]*\][-+.\deE]*)+`)

// Mend makes JSON that format 1 broke into what is stored today.
func Mend(data string) string {
	if !HasMark(data) || json.Valid([]byte(data)) {
		return data
	}
	return brokenToken().ReplaceAllStringFunc(data, func(token string) string {
		switch {
		case token[0] != '"':
			return asHiddenNumber(token)
		case json.Valid([]byte(token)):
			return token
		}
		return strings.ReplaceAll(token, `\`+markPrefix, markPrefix)
	})
}

// MendIn gives the JSON in value its structure back, where format 1 made a string of it.
func MendIn[T any](value T) T {
	return rewrite(value, rewriter{func(text string) string { return text }, unwrap})
}

func unwrap(data string) string {
	if !HasMark(data) || !strings.HasPrefix(data, `"{`) && !strings.HasPrefix(data, `"[`) {
		return data
	}
	inner := gjson.Parse(data).Str
	if mended := Mend(inner); mended != inner && mended[0] != '"' && json.Valid([]byte(mended)) {
		return mended
	}
	return data
}

// keepWrapped escapes the first character of a string that unwrap would take for
// format 1's, as when a tool returns JSON as text and a number in it is hidden.
func keepWrapped(data string) string {
	if unwrap(data) == data {
		return data
	}
	if data[1] == '{' {
		return `"\u007b` + data[2:]
	}
	return `"\u005b` + data[2:]
}

// RevealPrivate puts back the values that format 1 hid in cases, though they are no credentials.
func (s *Set) RevealPrivate(data json.RawMessage) json.RawMessage {
	if s != nil {
		data, _ = Reveal(s.private, data)
	}
	return data
}
