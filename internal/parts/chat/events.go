package chat

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ocena"
)

// read takes an event in one of the known formats.
func (s *Stream) read(kind string, event gjson.Result, o object) error {
	switch {
	case o.has("choices"):
		s.chatChunk(o)
	case strings.HasPrefix(kind, "response."):
		return s.responsesEvent(kind, o)
	case strings.HasPrefix(kind, "content_block_"), kind == "message_start", kind == "message_delta" && o.get("delta").IsObject():
		s.anthropicEvent(kind, o)
	case strings.HasPrefix(kind, "tool"), isCall(kind):
		return s.toolEvent(kind, event, o)
	default:
		return s.plain(kind, event, o)
	}
	return nil
}

func (s *Stream) chatChunk(o object) {
	delta := o.get("choices").Get("0.delta")
	s.delta(members(delta).get("content", "refusal"))
	s.delta(o.get("choices").Get("0.text"))
	for _, part := range delta.Get("tool_calls").Array() {
		s.fragment(part)
	}
	s.answer.Model = cmp.Or(o.get("model").Str, s.answer.Model)
	s.answer.Usage = cmp.Or(usage(o.get("usage")), s.answer.Usage)
}

// fragment takes a piece of a call in OpenAI's chat format. Each step of an
// agent numbers its calls from 0 again, so a new id also means a new call.
func (s *Stream) fragment(part gjson.Result) {
	key, id, name := part.Get("index").Raw, part.Get("id").Str, part.Get("function.name").Str
	call := s.call(key)
	repeated := name != "" && call.Name != "" && gjson.Valid(call.fragments.String()) && part.Get("function.arguments").Str != ""
	if call.Name != "" && (id != "" && id != call.id || name != "" && name != call.Name || repeated) {
		call = s.begin(key, ocena.ToolCall{})
	}
	call.id, call.Name = cmp.Or(id, call.id), cmp.Or(name, call.Name)
	call.Arguments = Arguments("")
	call.fragments.WriteString(part.Get("function.arguments").String())
}

func (s *Stream) responsesEvent(kind string, o object) error {
	switch item := o.get("item"); kind {
	case "response.output_text.delta", "response.refusal.delta":
		s.delta(o.get("delta"))
	case "response.output_item.done":
		if isCall(item.Get("type").Str) {
			return s.whole(item)
		}
	case "response.completed":
		response := o.get("response")
		s.answer.Model = cmp.Or(response.Get("model").Str, s.answer.Model)
		s.spend(usage(response.Get("usage")))
	}
	return nil
}

func (s *Stream) anthropicEvent(kind string, o object) {
	index, block, delta := o.get("index").Raw, o.get("content_block"), o.get("delta")
	switch {
	case kind == "message_start":
		s.done = false
		s.answer.Model = cmp.Or(o.get("message").Get("model").Str, s.answer.Model)
		if u := usage(o.get("message").Get("usage")); u != nil {
			u.Output, u.Reasoning = 0, 0 // counted in full by message_delta
			s.spend(u)
		}
	case kind == "message_delta" && s.answer.Usage != nil:
		s.answer.Usage.Output += count(o.get("usage").Get("output_tokens"))
	case isCall(block.Get("type").Str):
		s.begin(index, ocena.ToolCall{Name: block.Get("name").Str, Arguments: raw(block.Get("input"))})
	case delta.Get("partial_json").Exists():
		s.call(index).fragments.WriteString(delta.Get("partial_json").Str)
	default:
		s.delta(block.Get("text"))
		s.delta(delta.Get("text"))
	}
}

func (s *Stream) spend(u *ocena.Usage) {
	if u != nil && s.answer.Usage != nil {
		*u = u.Add(*s.answer.Usage)
	}
	s.answer.Usage = cmp.Or(u, s.answer.Usage)
}

// toolEvent reads the Vercel AI SDK's and AG-UI's events, and plain calls.
func (s *Stream) toolEvent(kind string, event gjson.Result, o object) error {
	id := o.get("tool_call_id", "tool_use_id", "call_id", "id").String()
	switch kind {
	case "tool-input-start", "tool-input-delta", "tool-output-error", "tool_call_end":
	case "tool_call_start":
		s.begin(id, ocena.ToolCall{Name: o.get("tool_call_name", "tool_name", "name").Str})
	case "tool_call_args", "tool_call_delta", "tool_call_chunk":
		call := s.call(id)
		call.Name = cmp.Or(call.Name, o.get("tool_call_name", "tool_name", "name").Str)
		call.fragments.WriteString(o.get("delta", "arguments").Str)
	case "tool-output-available", "tool_call_result", "tool_result", "tool-result":
		if call := s.byKey[id]; call != nil {
			call.Result = raw(o.get("output", "result", "content"))
		}
	default:
		if o.has("tool_calls") {
			return s.plain(kind, event, o)
		}
		return s.whole(event)
	}
	return nil
}

// whole takes a call that arrives in one piece.
func (s *Stream) whole(entry gjson.Result) error {
	var r reader
	if err := r.entry(entry); err != nil {
		return &ocena.Fault{Cause: Malformed, Message: "a tool call in the agent's stream " + err.Error(), Detail: Excerpt(entry.Raw)}
	}
	for _, call := range r.current().ToolCalls {
		s.begin(members(entry).get("call_id", "tool_call_id", "id").String(), call)
	}
	return nil
}

// plain reads text under a common key, with any of the reply's own keys.
func (s *Stream) plain(kind string, event gjson.Result, o object) error {
	message := members(o.get("message")) // Ollama
	text := event
	if event.Type != gjson.String {
		text = o.get("delta", "token", "text", "content", "chunk", "response")
		if inner := members(text); inner != nil {
			text = inner.get("text", "content")
		} else if role := message.get("role").Str; role == "assistant" {
			text = message.get("content")
		}
	}
	output := o.get("output")
	switch kind {
	case "", "message", "text", "token", "delta", "content", "chunk", "text-delta", "text_delta", "message_delta", "text_message_content", "text_message_chunk":
		// All the text so far, once more and in another form, is the full text.
		form := kind + strconv.FormatBool(o.has("delta") || o.has("token"))
		if again := text.Str == s.text.String() && (form != s.form || ends("", o) && !s.done); !again || text.Str == "" {
			s.delta(text)
		}
		if text.Str != "" {
			s.form = form
		}
	default:
		if !ends(kind, nil) {
			output = gjson.Result{} // some step's, not the answer
		} else if !present(output) && event.IsObject() {
			output = text
		}
	}

	if err := s.answer.extras(o); err != nil {
		return &ocena.Fault{Cause: Malformed, Message: "in the agent's stream, " + err.Error(), Detail: Excerpt(event.Raw)}
	}
	calls := o.get("tool_calls", "tool_call", "function_call")
	if present(calls) {
		s.answer.ToolCalls = []ocena.ToolCall{}
	}
	if output.Type == gjson.String {
		if err := s.relist(calls); err != nil {
			return err
		}
		return s.final(output.Str)
	}
	for _, call := range append(calls.Array(), message.get("tool_calls").Array()...) {
		if call.Get("index").Exists() && call.Get("function").IsObject() {
			s.fragment(call)
		} else if err := s.whole(call); err != nil {
			return err
		}
	}
	return nil
}

// relist takes the calls of a full reply. Each stands for a streamed call of
// its name, if one is left, and none that was streamed is lost.
func (s *Stream) relist(list gjson.Result) error {
	if !present(list) {
		return nil
	}
	calls, err := toolCalls(list)
	if err != nil {
		return &ocena.Fault{Cause: Malformed, Message: "in the agent's stream, " + err.Error(), Detail: Excerpt(list.Raw)}
	}
	streamed := map[string][]*streamedCall{}
	for _, call := range s.calls {
		streamed[call.Name] = append(streamed[call.Name], call)
	}
	for _, call := range calls {
		earlier := streamed[call.Name]
		if len(earlier) == 0 {
			s.calls = append(s.calls, &streamedCall{ToolCall: call})
			continue
		}
		streamed[call.Name] = earlier[1:]
		if call.Arguments != nil {
			earlier[0].Arguments = call.Arguments
		}
		if call.Result != nil {
			earlier[0].Result = call.Result
		}
	}
	return nil
}
