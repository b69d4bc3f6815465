package check

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"ocena/internal/base/match"
	"ocena/internal/base/plain"
)

// unreadCall says why a call to a tool cannot be ruled out, if something that was not read names it.
func (v *view) unreadCall(tool string) error {
	for i := range v.turns {
		for _, call := range v.turns[i].ToolCalls {
			if strings.ContainsAny(call.Name, `,({["'`) && names(call.Name, tool) {
				const format = `%s%s is no tool's name; give each call as {"name": ..., "arguments": ...}`
				return fmt.Errorf(format, match.Show(call.Name), v.in(i))
			}
		}
		for _, data := range v.turns[i].Unread.Data {
			if names(data, tool) {
				const format = "the agent names %s%s where ocena reads no calls (%s); " +
					"list the call in `tool_calls`, or if it is none, drop that with a `response` mapping"
				return fmt.Errorf(format, tool, v.in(i), match.Show(data))
			}
		}
	}
	return nil
}

// unreadText says why forbidden text cannot be ruled out, if it is in a text that the user may have seen.
func (v *view) unreadText(find func(*message) (string, bool)) error {
	for i := range v.turns {
		for _, text := range v.turns[i].Unread.Texts {
			if _, found := find(&message{reading: reading{text: text}, turn: i, unread: true}); found {
				const format = "ocena cannot tell whether the user saw %s%s, which has the forbidden text; " +
					"have a `response` mapping give each message whole, and drop the rest"
				return fmt.Errorf(format, match.Show(text), v.in(i))
			}
		}
	}
	return nil
}

// names reports whether a tool's name is in the text, and not as a part of a
// longer name. Two underscores part a server's name from its tool's.
func names(text, tool string) bool {
	joins := func(r rune) bool { return isWordRune(r) || r == '_' }
	for at := range plain.Indexes(text, tool) {
		before, after := text[:at], text[at+len(tool):]
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		if (!joins(last) || strings.HasSuffix(before, "__")) && !joins(next) {
			return true
		}
	}
	return false
}
