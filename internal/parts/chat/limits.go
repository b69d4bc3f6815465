package chat

import (
	"fmt"
	"iter"
	"strings"

	"ocena"
)

// A call or a list's item can take four bytes to send and hundreds to hold, so
// the limit on a reply's bytes does not bound memory.
const (
	maxCalls     = 10_000
	maxListItems = 100_000
)

var errTooManyCalls = fmt.Errorf("brings the total over the limit of %d tool calls", maxCalls)

// ValidReply is Valid for what an agent sends, which may hold no very long list either.
func ValidReply(text string) error {
	if err := Valid(text); err != nil {
		return err
	}
	if hasLongList(text) {
		return fmt.Errorf("has a list that is over the limit of %d items", maxListItems)
	}
	return nil
}

// hasLongList takes text that is Valid.
func hasLongList(text string) bool {
	if strings.Count(text, ",") < maxListItems {
		return false
	}
	var commas [ocena.MaxJSONDepth + 1]int
	var isList [ocena.MaxJSONDepth + 1]bool
	depth := 0
	for c := range syntax(text) {
		switch c {
		case '[', '{':
			depth++
			commas[depth] = 0
			isList[depth] = c == '['
		case ']', '}':
			depth--
		case ',':
			commas[depth]++
			if isList[depth] && commas[depth] >= maxListItems {
				return true
			}
		}
	}
	return false
}

func tooDeep(text string) bool {
	if strings.Count(text, "[")+strings.Count(text, "{") <= ocena.MaxJSONDepth {
		return false
	}
	depth := 0
	for c := range syntax(text) {
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth > ocena.MaxJSONDepth {
			return true
		}
	}
	return false
}

// syntax yields the bytes of a JSON text that are outside its strings.
func syntax(text string) iter.Seq[byte] {
	return func(yield func(byte) bool) {
		quoted := false
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '"':
				quoted = !quoted
			case quoted && c == '\\':
				i++
			case !quoted && !yield(c):
				return
			}
		}
	}
}
