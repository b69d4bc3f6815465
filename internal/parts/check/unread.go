package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ocena"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
)

const unreadAdvice = "list the call in `tool_calls`, or if it is none, " +
	"leave that out or drop it with a `response` mapping"

// doubt says why a forbidden call cannot be ruled out, though none that was read matches.
func (p callPattern) doubt(log *callLog) error {
	for i := range log.calls {
		c := &log.calls[i]
		name := nameOf(c.ToolCall)
		switch {
		case name == p.Name:
		case strings.ContainsAny(name, `,({["'`) && names(name, p.Name):
			const format = `%s%s is no tool's name; give each call as {"name": ..., "arguments": ...}`
			return fmt.Errorf(format, match.Show(name), p.in(c.turn))
		case p.mayDescribe(c.ToolCall) && !p.demands(name):
			const format = "the agent called %s%s, which may be %s; " +
				"forbid it as the agent writes it, or if it is another tool, list it in must_call"
			return fmt.Errorf(format, match.Show(name), p.in(c.turn), p.Name)
		}
	}
	for i := range p.turns {
		for _, c := range p.unreadCalls(i) {
			if p.mayDescribe(&c) {
				return fmt.Errorf("%s; %s", p.showUnread(c, i), unreadAdvice)
			}
		}
		for _, data := range p.turns[i].Unread.Data {
			// Where the tool was called with other arguments, its name is expected in news of that call.
			if len(p.named) == 0 && names(data, p.Name) {
				const format = "the agent names %s%s where ocena reads no calls (%s); %s"
				return fmt.Errorf(format, p.Name, p.in(i), match.Show(data), unreadAdvice)
			}
		}
	}
	return nil
}

// mayDescribe reports whether a call has the pattern's name, in any letter case
// and after any server's, and no arguments that rule it out.
func (p callPattern) mayDescribe(c *ocena.ToolCall) bool {
	server, found := strings.CutSuffix(strings.ToLower(nameOf(c)), strings.ToLower(p.Name))
	prefixed := strings.HasSuffix(server, "__") || strings.TrimRight(server, ".:/") != server
	if !found || server != "" && !prefixed {
		return false
	}
	arguments, isObject := decoded(c.Arguments).(map[string]any)
	return p.args == nil || !isObject || len(p.args.Mismatches(arguments)) == 0
}

func (v *view) demands(tool string) bool {
	named := func(c ocena.Call) bool { return c.Name == tool }
	return slices.ContainsFunc(v.checks.MustCall, named) || slices.ContainsFunc(v.c.MustCall, named)
}

// unreadCalls are those of turns[i], less the ones that repeat an earlier turn's, as a reply's history does.
func (v *view) unreadCalls(i int) []ocena.ToolCall {
	calls := slices.Clone(v.turns[i].Unread.Calls)
	if calls == nil {
		return nil
	}
	earlier := map[[2]string]bool{}
	for _, turn := range v.t.Turns[:v.first-1+i] {
		for _, c := range turn.ToolCalls {
			earlier[[2]string{c.Name, plain.Sorted(c.Arguments, "")}] = true
			earlier[[2]string{c.Name, plain.Sorted(nil, "")}] = true
		}
	}
	return slices.DeleteFunc(calls, func(c ocena.ToolCall) bool {
		return earlier[[2]string{c.Name, plain.Sorted(c.Arguments, "")}]
	})
}

func (v *view) showUnread(c ocena.ToolCall, turn int) string {
	shown := match.Show(c.Name)
	if c.Arguments != nil {
		shown += " with " + match.Show(c.Arguments)
	}
	return fmt.Sprintf("the agent gives a call to %s%s where ocena reads no calls", shown, v.in(turn))
}

// uncounted says why a limit on calls may be passed in turns[from:to], where room more would be within it.
func (v *view) uncounted(from, to int, room float64) error {
	for i := from; i < to; i++ {
		calls := v.unreadCalls(i)
		room -= float64(len(calls))
		if room < 0 {
			return fmt.Errorf("%s; %s", v.showUnread(calls[0], i), unreadAdvice)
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

// names reports whether a tool's name is in the text, in any letter case, and not as
// a part of a longer name. Two underscores part a server's name from its tool's.
func names(text, tool string) bool {
	text = strings.ToLower(text)
	tool = strings.ToLower(tool)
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
