package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"ocena"
)

// ToolCalls reads a list of calls. An entry may also be a bare name, a call's
// result, or a whole message, block or item of a vendor's format, from which
// the calls are taken. The list that it returns is never nil.
func ToolCalls(data []byte) ([]ocena.ToolCall, error) {
	value, err := parse(`"tool_calls"`, data)
	if err != nil {
		return nil, err
	}
	return toolCalls(value)
}

func toolCalls(list gjson.Result) ([]ocena.ToolCall, error) {
	if !list.IsArray() {
		return nil, errors.New(`"tool_calls" is not a list`)
	}
	var r reader
	for i, entry := range list.Array() {
		var err error
		if o := members(entry); o.has("role") {
			err = r.message(o)
		} else {
			err = r.entry(entry)
		}
		if err != nil {
			return nil, fmt.Errorf("tool call %d %w", i+1, err)
		}
	}
	calls := []ocena.ToolCall{}
	for i := range r.turns {
		calls = append(calls, r.turns[i].ToolCalls...)
	}
	return calls, nil
}

// Arguments are a call's arguments from the text that a model wrote. Broken
// JSON stays a string, which no pattern for an object matches.
func Arguments(text string) json.RawMessage {
	if strings.TrimSpace(text) == "" {
		return json.RawMessage("{}")
	}
	return Value(text)
}

// entry reads one call, or one result.
func (r *reader) entry(value gjson.Result) error {
	if value.Type == gjson.String && value.Str != "" {
		r.call("", ocena.ToolCall{Name: value.Str})
		return nil
	}
	o := members(value)
	switch kind := o.get("type").Str; {
	case isReasoning(kind), isText(kind), kind == "mcp_list_tools":
		return nil
	case isResult(kind):
		r.result(o)
		return nil
	}
	return r.callEntry(o, value)
}

func (r *reader) callEntry(o object, value gjson.Result) error {
	inner := o
	if nested := members(o.get("function", "custom")); nested != nil {
		inner = nested
	}
	name := inner.get("name", "tool_name", "tool", "function").Str
	if builtIn, ok := strings.CutSuffix(o.get("type").Str, "_call"); ok && builtIn != "function" && builtIn != "tool" {
		name = cmp.Or(name, builtIn) // OpenAI's own tools, such as web_search_call
	}
	if name == "" {
		return fmt.Errorf(`has no "name": %s`, Headline(value.Raw))
	}
	arguments := inner.get("arguments", "args", "input", "parameters", "params", "tool_input", "action")
	call := ocena.ToolCall{Name: name, Arguments: raw(arguments), Result: raw(o.get("result", "output"))}
	if arguments.Type == gjson.String {
		call.Arguments = Arguments(arguments.Str)
	}
	r.call(o.get("call_id", "tool_call_id", "id").String(), call)
	return nil
}

// place finds a call in a transcript that is still growing.
type place struct{ turn, call int }

func (r *reader) call(id string, call ocena.ToolCall) {
	turn := r.current()
	r.answered = true
	if call.Result == nil {
		if r.waiting == nil {
			r.waiting = map[string][]place{}
		}
		r.waiting[id] = append(r.waiting[id], place{len(r.turns) - 1, len(turn.ToolCalls)})
	}
	turn.AddToolCall(call)
}

// result gives a result to the oldest call that waits under its id. Some
// servers use one id for every call, and older formats have none.
func (r *reader) result(o object) {
	id := o.get("tool_call_id", "tool_use_id", "call_id", "id").String()
	queue := r.waiting[id]
	if len(queue) == 0 {
		return
	}
	r.waiting[id] = queue[1:]
	value := o.get("content", "output", "result", "response")
	result := raw(value)
	if text, plain := plainText(value); plain {
		result = Value(text)
	}
	r.turns[queue[0].turn].ToolCalls[queue[0].call].Result = result
}

func isResult(kind string) bool {
	return strings.HasSuffix(kind, "tool_result") || strings.HasSuffix(kind, "_call_output") ||
		kind == "tool-result" || kind == "tool_call_response"
}

func isCall(kind string) bool {
	return strings.HasSuffix(kind, "tool_use") || strings.HasSuffix(kind, "_call") || kind == "tool-call" || kind == "function"
}

func isText(kind string) bool {
	return kind == "text" || kind == "input_text" || kind == "output_text" || kind == "refusal"
}

func isReasoning(kind string) bool {
	kind = strings.ToLower(kind)
	return strings.Contains(kind, "reasoning") || strings.Contains(kind, "thinking") || strings.Contains(kind, "thought")
}
