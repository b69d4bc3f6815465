package chat

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ocena"
)

// show is a value as JSON, or its error's cause or message.
func show(value any, err error) string {
	if fault, ok := errors.AsType[*ocena.Fault](err); ok {
		return fault.Cause
	} else if err != nil {
		return err.Error()
	}
	if answer, ok := value.(Answer); ok {
		answer.Unread = ocena.Unread{} // unread_test.go has that
		value = answer.Reply
	}
	data, err := json.Marshal(value)
	if err != nil {
		return "cannot be stored: " + err.Error()
	}
	return string(data)
}

func table(t *testing.T, read func(string) string, cases ...string) {
	t.Helper()
	for i := 0; i < len(cases); i += 2 {
		if got := read(cases[i]); got != cases[i+1] {
			t.Errorf("%.600s\ngot  %.600s\nwant %s", cases[i], got, cases[i+1])
		}
	}
}

func TestReply(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	table(t, func(text string) string { return show(Reply(text)) },
		`{"output": ""}`, `{"output":""}`,
		`{"output": "a", "tool_calls": null, "state": null, "sources": null, "error": null, "other": 1}`, `{"output":"a"}`,
		`{"Output": "a", "toolCalls": [], "state": false, "sources": [], "cost": 0}`, `{"output":"a","tool_calls":[],"state":false,"sources":[],"cost":0}`,
		`{"output": "\ud83d\ude42 \u017c", "interim": ["b"], "model": "m"}`, `{"output":"🙂 ż","interim":["b"],"model":"m"}`,
		`{"output": "`+strings.Repeat("[", 300)+`", "x": `+nested(255)+`}`, `{"output":"`+strings.Repeat("[", 300)+`"}`,
		`{"output": "a", "x": `+nested(256)+`}`, Malformed,
		` `, NoOutput,
		`{}`, NoOutput,
		`null`, NoOutput,
		`{"output": null}`, NoOutput,
		`{"output": 4}`, Malformed,
		`{"output": "a"} {"output": "b"}`, Malformed,
		`{"output": "caf`+"\xe9"+`"}`, Malformed,
		`<html>Bad gateway</html>`, Malformed,
		`{"output": "a", "tool_calls": 2}`, Malformed,
		`{"output": "a", "tool_calls": [null]}`, Malformed,
		`{"output": "a", "sources": "b"}`, Malformed,
		`{"output": "a", "cost": -1}`, Malformed,
		`{"output": "Sorry.", "error": {"message": "out of quota"}}`, Reported,
		`{"output": "no", "output": "refund"}`, Malformed,
		`{"output": "a", "tool_calls": [], "toolCalls": ["refund"]}`, Malformed,
	)
}

func TestToolCalls(t *testing.T) {
	const called, answered = `[{"name":"f","arguments":{"a":1}}]`, `[{"name":"f","arguments":{"a":1},"result":{"b":2}}]`
	table(t, func(text string) string { return show(ToolCalls([]byte(text))) },
		`[]`, `[]`,
		`["f"]`, `[{"name":"f"}]`,
		`[{"name": "f", "arguments": {"a": 1}, "result": {"b": 2}}]`, answered,
		`[{"name": "f", "arguments": "{\"a\": 1}"}]`, called,
		`[{"name": "f", "arguments": "\"{\\\"a\\\": 1}\""}]`, `[{"name":"f","arguments":"\"{\\\"a\\\": 1}\""}]`,
		`[{"name": "f", "arguments": ""}]`, `[{"name":"f","arguments":{}}]`,
		`[{"name": "f", "arguments": "{\"a\":"}]`, `[{"name":"f","arguments":"{\"a\":"}]`,
		`[{"name": "f", "arguments": {"id": 12345678901234567890.10}}]`, `[{"name":"f","arguments":{"id":12345678901234567890.10}}]`,
		`[{"id": "1", "type": "function", "function": {"name": "f", "arguments": "{\"a\": 1}"}}]`, called,
		`[{"name": "f", "args": {"a": 1}, "id": "1", "type": "tool_call"}]`, called,
		`[{"type": "text", "text": "hm"}, {"type": "tool_use", "id": "1", "name": "f", "input": {"a": 1}}]`, called,
		`[{"type": "reasoning"}, {"type": "function_call", "id": "fc", "call_id": "1", "name": "f", "arguments": "{\"a\":1}"},
		  {"type": "function_call_output", "call_id": "1", "output": "{\"b\":2}"}, {"type": "message", "role": "assistant", "content": []}]`, answered,
		`[{"type": "tool-call", "toolCallId": "1", "toolName": "f", "input": {"a": 1}}, {"type": "tool-result", "toolCallId": "1", "toolName": "f", "output": {"b": 2}}]`, answered,
		`[{"type": "web_search_call", "action": {"query": "q"}}]`, `[{"name":"web_search","arguments":{"query":"q"}}]`,
		`["f", {"arguments": {}}]`, `tool call 2 has no tool's "name": {"arguments": {}}`,
	)
}

func TestUsage(t *testing.T) {
	const want = `{"input_tokens":100,"cache_read_tokens":900,"output_tokens":20,"reasoning_tokens":30}`
	table(t, func(text string) string { return show(usage(gjson.Parse(text)), nil) },
		want, want,
		`{"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 900}, "completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 30}}`, want,
		`{"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 900}, "output_tokens": 50, "output_tokens_details": {"reasoning_tokens": 30}}`, want,
		`{"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 50, "output_tokens_details": {"thinking_tokens": 30}}`, want,
		`{"input_tokens": 1000, "input_token_details": {"cache_read": 900}, "output_tokens": 50, "output_token_details": {"reasoning": 30}}`, want,
		`{"inputTokens": 1000, "inputTokenDetails": {"cacheReadTokens": 900}, "outputTokens": 50, "reasoningTokens": 30, "outputTokenDetails": {"reasoningTokens": 30}}`, want,
		`{"promptTokenCount": 1000, "cachedContentTokenCount": 900, "candidatesTokenCount": 20, "thoughtsTokenCount": 30}`, want,
		`{"input_tokens": 0, "output_tokens": 0}`, `{"input_tokens":0,"output_tokens":0}`,
		`{"input_tokens": 5}`, `null`,
		`{"input_tokens": -5, "output_tokens": 1}`, `null`,
		`{"input_tokens": 9223372036854775807, "output_tokens": 1}`, `null`,
	)
}

func TestTranscript(t *testing.T) {
	const want = `{"system":"Be kind.","turns":[` +
		`{"input":"hi","output":"Done.","interim":["Looking."],"tool_calls":[{"name":"f","arguments":{},"result":{"n":1}},{"name":"g","arguments":{},"result":"two"}],` +
		`"order":["text","tool_call","tool_call","text"]},` +
		`{"input":"thanks","output":"Bye.","tool_calls":[]}]}`
	const opening, closing = `[{"role": "system", "content": "Be kind."}, {"role": "user", "content": [{"type": "text", "text": "hi"}]},`,
		`, {"role": "assistant", "content": "Done."}, {"role": "user", "content": "thanks"}, {"role": "assistant", "content": "Bye."}, {"role": "user", "content": "###STOP###"}]`
	table(t, func(text string) string { return show(Transcript([]byte(text))) },
		opening+`{"role": "assistant", "content": "Looking.", "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{}"}}, {"id": "2", "function": {"name": "g", "arguments": "{}"}}]},
		  {"role": "tool", "tool_call_id": "2", "content": "two"}, {"role": "tool", "tool_call_id": "1", "content": "{\"n\": 1}"}`+closing, want,
		opening+`{"role": "assistant", "content": [{"type": "thinking", "thinking": "secret"}, {"type": "text", "text": "Look"}, {"type": "text", "text": "ing."},
		  {"type": "tool_use", "id": "1", "name": "f", "input": {}}, {"type": "tool_use", "id": "2", "name": "g", "input": {}}]},
		  {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "{\"n\": 1}"}, {"type": "tool_result", "tool_use_id": "2", "content": [{"type": "text", "text": "two"}]}]}`+closing, want,
		opening+`{"type": "reasoning"}, {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Looking."}]},
		  {"type": "function_call", "call_id": "1", "name": "f", "arguments": "{}"}, {"type": "function_call_output", "call_id": "1", "output": "{\"n\": 1}"},
		  {"type": "function_call", "call_id": "1", "name": "g", "arguments": "{}"}, {"type": "function_call_output", "call_id": "1", "output": "two"}`+closing, want,
		opening+`{"role": "assistant", "content": "Looking.", "function_call": {"name": "f", "arguments": "{}"}}, {"role": "function", "content": "{\"n\": 1}"},
		  {"role": "assistant", "content": null, "function_call": {"name": "g", "arguments": "{}"}}, {"role": "function", "content": "two"}`+closing, want,

		`[{"role": "assistant", "content": "Welcome."}, {"role": "user", "content": "a"}, {"role": "user", "content": "b"}, {"role": "assistant", "refusal": "No."}]`,
		`{"turns":[{"input":"a\n\nb","output":"No.","interim":["Welcome."],"tool_calls":[]}]}`,
		`[{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f"}], "tool_calls": [{"id": "1", "name": "f"}]}]`,
		`{"turns":[{"input":"","output":"","tool_calls":[{"name":"f"}]}]}`,
		`[{"role": "assistant", "content": [], "tool_calls": [{"id": "1", "name": "f"}, {"id": "1", "name": "g"}]}]`,
		`{"turns":[{"input":"","output":"","tool_calls":[{"name":"f"},{"name":"g"}]}]}`,
		`[{"role": "assistant", "content": "Welcome."}, {"role": "user", "content": "a"}]`, ErrNoReply.Error(),
		`[{"role": "user", "content": "a"}, {"role": "assistant", "content": null}]`, ErrNoReply.Error(),
		`[{"role": "assistant", "content": [{"use": {}}]}]`, `message 1 has a block that is neither text nor a tool call: {"use": {}}`,
		`["hi"]`, `message 1 has no "role"`,
	)
}

func joinEvents(events string) string {
	var s Stream
	for event := range strings.Lines(events) {
		if err := s.Event("", strings.TrimSpace(event)); err != nil {
			return show(nil, err)
		}
	}
	return show(s.Answer())
}

// Every format tells the same story: a thought, a word, a call in two pieces, the answer.
var streams = map[string]string{
	"OpenAI chat": `{"choices": [{"delta": {"role": "assistant", "content": "", "reasoning_content": "secret"}}]}
		{"choices": [{"delta": {"content": "Wait."}}]}
		{"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "1", "function": {"name": "f", "arguments": "{\"a\""}}]}}]}
		{"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": ":1}"}}]}, "finish_reason": "tool_calls"}]}
		{"choices": [{"delta": {"content": "Hel"}}]}
		{"choices": [{"delta": {"content": "lo"}, "finish_reason": "stop"}]}`,
	"OpenAI Responses": `{"type": "response.reasoning_summary_text.delta", "delta": "secret"}
		{"type": "response.output_text.delta", "delta": "Wait."}
		{"type": "response.function_call_arguments.delta", "delta": "{\"a\""}
		{"type": "response.output_item.done", "item": {"type": "function_call", "name": "f", "arguments": "{\"a\":1}"}}
		{"type": "response.output_text.delta", "delta": "Hello"}
		{"type": "response.output_text.done", "text": "Hello"}
		{"type": "response.completed", "response": {"error": null}}`,
	"Anthropic": `{"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "secret"}}
		{"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": "Wait."}}
		{"type": "content_block_start", "index": 2, "content_block": {"type": "tool_use", "name": "f", "input": {}}}
		{"type": "content_block_delta", "index": 2, "delta": {"type": "input_json_delta", "partial_json": "{\"a\""}}
		{"type": "content_block_delta", "index": 2, "delta": {"type": "input_json_delta", "partial_json": ":1}"}}
		{"type": "message_delta", "delta": {"stop_reason": "tool_use"}}
		{"type": "message_stop"}
		{"type": "message_start", "message": {}}
		{"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Hello"}}
		{"type": "message_stop"}`,
	"Vercel": `{"type": "reasoning-delta", "delta": "secret"}
		{"type": "text-delta", "delta": "Wait."}
		{"type": "tool-input-start", "toolCallId": "1", "toolName": "f"}
		{"type": "tool-input-delta", "toolCallId": "1", "inputTextDelta": "{\"a\""}
		{"type": "tool-input-available", "toolCallId": "1", "toolName": "f", "input": {"a": 1}}
		{"type": "finish-step"}
		{"type": "text-delta", "delta": "Hello"}
		{"type": "finish"}`,
	"AG-UI": `{"type": "THINKING_TEXT_MESSAGE_CONTENT", "delta": "secret"}
		{"type": "TEXT_MESSAGE_CONTENT", "delta": "Wait."}
		{"type": "TOOL_CALL_START", "toolCallId": "1", "toolCallName": "f"}
		{"type": "TOOL_CALL_ARGS", "toolCallId": "1", "delta": "{\"a\""}
		{"type": "TOOL_CALL_ARGS", "toolCallId": "1", "delta": ":1}"}
		{"type": "TEXT_MESSAGE_CONTENT", "delta": "Hello"}
		{"type": "RUN_FINISHED"}`,
	"Ollama": `{"message": {"role": "assistant", "content": "", "thinking": "secret"}, "done": false}
		{"message": {"role": "assistant", "content": "Wait.", "tool_calls": [{"function": {"name": "f", "arguments": {"a": 1}}}]}, "done": false}
		{"message": {"role": "assistant", "content": "Hello"}, "done": true, "done_reason": "stop"}`,
	"plain": `{"type": "reasoning", "delta": "secret"}
		{"delta": "Wait."}
		{"type": "status", "text": "secret"}
		{"type": "tool_call", "name": "f", "arguments": {"a": 1}}
		{"delta": "Hello"}
		{"output": "Hello", "tool_calls": [{"name": "f", "arguments": {"a": 1}}]}`,
}

func TestStreamFormats(t *testing.T) {
	for name, events := range streams {
		t.Run(name, func(t *testing.T) {
			table(t, joinEvents, events, `{"output":"Hello","interim":["Wait."],"tool_calls":[{"name":"f","arguments":{"a":1}}],"order":["text","tool_call","text"]}`)
			// Wherever it is cut, what is left must not pass for an answer.
			for cut := range len(events) {
				if got := joinEvents(events[:cut]); cut > 2 && !strings.HasPrefix(got, "agent:") {
					t.Fatalf("cut after %q, it gives %s", events[max(0, cut-60):cut], got)
				}
			}
		})
	}
}

func TestStreams(t *testing.T) {
	const hello, deltas = `{"output":"Hello"}`, `{"delta": "Hel"}` + "\n" + `{"delta": "lo"}` + "\n"
	call := func(id, arguments string) string {
		return `{"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "` + id + `", "function": {"name": "f", "arguments": "` + arguments + `"}}]}}]}` + "\n"
	}
	table(t, joinEvents,
		deltas+`{"output": "Hello"}`, hello,
		deltas+`{"type": "final", "text": "Hello"}`, hello,
		deltas+`{"delta": "Hello", "done": true}`, hello,
		deltas+`{"content": "Hello"}`+"\n[DONE]", hello,
		deltas+`{"output": "", "done": true}`, hello,
		deltas+`{"output": "Goodbye"}`, `{"output":"Goodbye","interim":["Hello"]}`,
		deltas+`{"done": true, "state": {"a": 1}, "tool_calls": []}`, `{"output":"Hello","tool_calls":[],"state":{"a":1}}`,
		`{"delta": "ha"}`+"\n"+`{"delta": "ha"}`+"\n[DONE]", `{"output":"haha"}`,
		`{"output": "Hel"}`+"\n"+`{"output": "Hello"}`+"\n[DONE]", hello,
		`{"output": "Hel"}`+"\n"+`{"output": "Hello"}`, BrokenOff,
		`{"output": "Hel"}`+"\n"+`{"output": "lo"}`+"\n[DONE]", Malformed,
		deltas+call("1", "{}")+call("2", "{}")+call("2", "{}")+"[DONE]", `{"output":"Hello","tool_calls":[{"name":"f","arguments":{}},{"name":"f","arguments":{}},{"name":"f","arguments":{}}],"order":["text","tool_call","tool_call","tool_call"]}`,
		deltas+`{"type": "tool_call", "id": "1", "name": "f"}`+"\n"+`{"type": "tool_result", "id": "1", "error": "x", "result": 2}`+"\n[DONE]", `{"output":"Hello","tool_calls":[{"name":"f","result":2}],"order":["text","tool_call"]}`,
		deltas+`{"type": "tool_call", "name": "f"}`+"\n"+`{"output": "Hello", "tool_calls": ["g"]}`, `{"output":"Hello","tool_calls":[{"name":"f"},{"name":"g"}],"order":["text","tool_call","tool_call"]}`,
		deltas+`{"tool_call": {"name": "f"}}`+"\n[DONE]", `{"output":"Hello","tool_calls":[{"name":"f"}],"order":["text","tool_call"]}`,
		deltas+`{"type": "tool_used", "what": "f"}`+"\n[DONE]", Malformed,
		deltas+`{"type": "error", "errorText": "quota"}`+"\n[DONE]", Reported,
		deltas+"[DONE]\n"+`{"error": {"message": "quota"}}`, Reported,
		deltas+`{"choices": [{"finish_reason": "length"}]}`+"\n[DONE]", Truncated,
		deltas+`{"type": "response.incomplete"}`, Truncated,
		"[DONE]", NoOutput,
		`{"choices": [{"delta": {"role": "assistant", "content": ""}}]}`+"\n"+`{"choices": [], "model": "m", "usage": {"prompt_tokens": 3, "completion_tokens": 0}}`+"\n[DONE]",
		`{"output":"","model":"m","usage":{"input_tokens":3,"output_tokens":0}}`,
		`{"type": "message_start", "message": {"usage": {"input_tokens": 3, "output_tokens": 1}}}`+"\n"+deltas+`{"type": "message_delta", "delta": {}, "usage": {"output_tokens": 5}}`+"\n"+`{"type": "message_stop"}`,
		`{"output":"Hello","usage":{"input_tokens":3,"output_tokens":5}}`,
	)
}

// Whatever is read without an error must be storable.
func FuzzReaders(f *testing.F) {
	for _, events := range streams {
		f.Add(events)
	}
	f.Add(`{"id": 1, "messages": [{"role": "assistant", "tool_calls": [{"id": 1, "name": "f", "arguments": "[1]"}]}, {"role": "tool", "tool_call_id": 1, "content": "{}"}], "state": {}}`)
	f.Add(`{"output": "a", "tool_calls": [{"name": "f", "arguments": "{}", "result": 1e3}], "sources": [1], "usage": {"input_tokens": 1, "output_tokens": 1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, transcript, err := Recorded([]byte(text))
		for _, got := range []string{show(Reply(text)), joinEvents(text), show(transcript, err)} {
			if strings.HasPrefix(got, "cannot be stored") {
				t.Error(got)
			}
		}
	})
}
