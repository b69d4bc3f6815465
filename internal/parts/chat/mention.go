package chat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Mention is something that has the shape of a tool call, wherever it stands.
type Mention struct {
	// ID is empty where none is given.
	ID, Name string
	// bare is set on a mere word under a key such as "tool".
	bare bool
}

// Mentions lists what has the shape of a tool call, at any depth of a value. Of
// a conversation, only the part after the user's last message counts. A word
// alone does not either, since the value may be a model's structured answer.
func Mentions(value gjson.Result) []Mention {
	return slices.DeleteFunc(appendValue(nil, value, false), func(m Mention) bool { return m.bare })
}

var callKey = regexp.MustCompile(`^(tool|function|calls?|called|calledtools)$|` +
	`(tool|function)s?(calls?|called|uses?|used|invocations?|executions?|name)$`)

// isCallKey reports whether a key says that it holds calls, or their names.
func isCallKey(key string) bool {
	// Most keys are ruled out without being copied.
	likely := strings.Contains(key, "ool") || strings.Contains(key, "unction") || strings.Contains(key, "all")
	return likely && callKey.MatchString(plainKey(key))
}

func appendValue(found []Mention, value gjson.Result, underCallKey bool) []Mention {
	switch value = Decode(value); {
	case value.IsObject():
		return appendMentions(found, members(value), underCallKey)
	case value.IsArray():
		before := len(found)
		for item := range items(value) {
			if isQuestion(item) {
				found = found[:before]
			}
			if underCallKey && item.Str != "" && !Decode(item).IsObject() {
				found = append(found, Mention{Name: item.Str})
			} else {
				found = appendValue(found, item, underCallKey)
			}
		}
	case underCallKey && value.Str != "":
		found = append(found, Mention{Name: value.Str, bare: true})
	}
	return found
}

func appendMentions(found []Mention, o object, underCallKey bool) []Mention {
	mention, isCall := mentionIn(o, underCallKey)
	if isCall {
		found = append(found, mention)
	}
	for _, m := range o {
		if m.read || m.value.Type != gjson.JSON && m.value.Type != gjson.String || isCall && isToolData(m.key) {
			continue
		}
		if m.value.Type == gjson.String && (m.key == "content" || m.key == "text") {
			continue // words, even if they are JSON
		}
		// Under these two, a named object is as often a tool's definition.
		definition := m.value.IsObject() && (m.key == "function" || m.key == "tool") && !underCallKey
		found = appendValue(found, m.value, isCallKey(m.key) && !definition)
	}
	return found
}

// mentionIn reports whether the unread members of o make a call.
func mentionIn(o object, underCallKey bool) (Mention, bool) {
	kind := o.get("type")
	id := o.get(idKeys...).Str
	if name, found := strings.CutPrefix(kind.Str, "tool-"); found && isUIPart(kind.Str, o) && name != "invocation" {
		return Mention{ID: id, Name: name}, true
	}
	name := o.find(nameKeys)
	if builtIn := builtInTool(kind.Str); name == nil && builtIn != "" && o.holds("status") {
		return Mention{Name: builtIn}, true
	}
	if name == nil || name.read || name.value.Str == "" {
		return Mention{}, false
	}
	typed := isCall(kind.Str) && kind.Str != "function"
	return Mention{ID: id, Name: name.value.Str}, underCallKey || typed || hasArguments(o)
}

// isToolData reports whether a call's key holds its arguments or its result, where anything may stand.
func isToolData(key string) bool {
	return slices.Contains(argumentKeys, key) || key == "result" || key == "output"
}

// hasArguments tells a call from a tool's definition, whose parameters are a schema.
func hasArguments(o object) bool {
	if o.holds("arguments", "args", "input", "params", "tool_input", "tool_kwargs") {
		return true
	}
	parameters := members(o.get("parameters"))
	return len(parameters) > 0 && !parameters.has("properties") && !strings.EqualFold(parameters.get("type").Str, "object")
}

// isQuestion reports whether a list's item is a message in which the user speaks.
func isQuestion(item gjson.Result) bool {
	o := members(item)
	if roleOf(o) != User {
		return false
	}
	for part := range items(o.get("content", "parts")) {
		if p := members(part); isResultPart(p) || p.holds("tool_call_id") {
			return false
		}
	}
	return true
}
