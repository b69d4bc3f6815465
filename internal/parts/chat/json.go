// Package chat reads what agents say, in the shapes that they really use:
// ocena's reply, the tool calls, usage and chat messages of OpenAI, Anthropic
// and the common frameworks, and streams of any of these.
//
// What is not understood is an error, never an omission: a tool call that was
// passed over would let a must_not_call pass.
package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"ocena"
)

// ErrNotJSON is Valid's error for text that is not one JSON value.
var ErrNotJSON = errors.New("is not JSON")

// Valid reports why text cannot be read, in words that follow a subject.
func Valid(text string) error {
	switch {
	case !utf8.ValidString(text):
		return errors.New("is not UTF-8")
	case tooDeep(text):
		return fmt.Errorf("nests deeper than the limit of %d levels", ocena.MaxJSONDepth)
	case !gjson.Valid(text):
		return ErrNotJSON
	}
	return nil
}

func tooDeep(text string) bool {
	if strings.Count(text, "[")+strings.Count(text, "{") <= ocena.MaxJSONDepth {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= ocena.MaxJSONDepth; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > ocena.MaxJSONDepth
}

func parse(what string, data []byte) (gjson.Result, error) {
	text := string(data)
	if err := Valid(text); err != nil {
		return gjson.Result{}, fmt.Errorf("%s %w", what, err)
	}
	return gjson.Parse(text), nil
}

// object is a JSON object whose keys are found whatever their letter case and
// underscores, so that tool_calls, toolCalls and ToolCalls are one key.
type object []member

type member struct {
	key   string
	value gjson.Result
}

func members(value gjson.Result) object {
	if !value.IsObject() {
		return nil
	}
	o := make(object, 0, 4)
	value.ForEach(func(key, value gjson.Result) bool {
		o = append(o, member{key.Str, value})
		return true
	})
	return o
}

// get returns the first of the keys, given in snake case, that is not null.
func (o object) get(keys ...string) gjson.Result {
	for _, key := range keys {
		for i := range o {
			if present(o[i].value) && sameKey(o[i].key, key) {
				return o[i].value
			}
		}
	}
	return gjson.Result{}
}

// twice reports whether the key has two values, in any spellings.
func (o object) twice(key string) bool {
	n := 0
	for i := range o {
		if present(o[i].value) && sameKey(o[i].key, key) {
			n++
		}
	}
	return n > 1
}

// has reports whether the key is there, even as null.
func (o object) has(key string) bool {
	for i := range o {
		if sameKey(o[i].key, key) {
			return true
		}
	}
	return false
}

func sameKey(written, snake string) bool {
	i := 0
	for j := range len(snake) {
		if i < len(written) && (written[i] == snake[j] || written[i]+'a'-'A' == snake[j] && snake[j] != '_') {
			i++
		} else if snake[j] != '_' {
			return false
		}
	}
	return i == len(written)
}

func present(value gjson.Result) bool { return value.Type != gjson.Null }

func raw(value gjson.Result) json.RawMessage {
	if !present(value) {
		return nil
	}
	return json.RawMessage(value.Raw)
}

// Value is the JSON object or list that text holds, or else text as a JSON
// string. Chat formats carry a tool's arguments and result as such text.
func Value(text string) json.RawMessage {
	trimmed := strings.TrimSpace(text)
	if trimmed != "" && (trimmed[0] == '{' || trimmed[0] == '[') && Valid(trimmed) == nil {
		return json.RawMessage(trimmed)
	}
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return quoted
}

// Excerpt cuts text to what is worth showing as evidence.
func Excerpt(text string) string {
	const most = 2000
	if len(text) > most {
		text = fmt.Sprintf("%s... (%d bytes in all)", text[:most], len(text))
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
