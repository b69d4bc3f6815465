package chat

import (
	"errors"
	"strings"
	"testing"

	"ocena"
)

func lines(events ...string) string { return strings.Join(events, "\n") }

func TestATurnBeginsAtItsInput(t *testing.T) {
	const (
		asked    = `{"type": "human", "content": "hi"}`
		before   = `{"type": "human", "content": "before"}`
		critic   = `{"type": "human", "content": "Go on."}`
		called   = `{"type": "ai", "content": "", "tool_calls": [{"name": "f", "id": "1"}]}`
		answered = `{"type": "ai", "content": "a"}`
	)
	values := func(messages ...string) string { return `{"messages": [` + strings.Join(messages, ",") + `]}` }
	update := func(messages ...string) string { return `{"node": ` + values(messages...) + `}` }
	state := func(messages ...string) string {
		return lines(`{"type": "STATE_SNAPSHOT", "snapshot": `+values(messages...)+`}`, `{"delta": "a"}`, `{"type": "RUN_FINISHED"}`)
	}
	table(t, func(events string) string { return streamStory(lines(events, "[DONE]")) },
		values(asked, called, critic, answered), "f() | a",
		values(before, called, asked, answered), "a",
		values(`{"type": "human", "content": "Answer: hi"}`, called, critic, answered), "f() | a",
		values(asked, called, asked, answered), Malformed,
		values(before, called, answered), NoOutput,
		lines(values(before, called, critic), update(answered)), Malformed,
		lines(update(called, critic), update(answered)), "f() | a",
		lines(update(called, asked), update(answered)), "f() | a",
		update(critic, called, answered), "f() | a",
		update(critic, called, asked, answered), "f() | a",
		state(before, called, asked), "a",
		state(asked, called, critic), Malformed,
		state(before, called, critic), Malformed,
	)

	// In a second turn, a subgraph returns the history too, and the user may repeat themselves.
	for earlier, event := range map[string]string{
		"before": update(before, called, asked, answered),
		"hi":     values(asked, called, asked, answered),
	} {
		s := Stream{Input: "hi", History: []ocena.Message{{Role: "user", Content: earlier}}}
		if err := errors.Join(s.Event("", event), s.Event("", "[DONE]")); err != nil {
			t.Fatal(err)
		}
		if got := story(s.Answer()); got != "a" {
			t.Errorf("after %q: %s", earlier, got)
		}
	}
}

func TestAnEventsLabelCanMarkACall(t *testing.T) {
	const ui, agui, own = `{"type": "start-step"}`, `{"type": "RUN_STARTED"}`, `{"type": "tool_call", "name": "f"}`
	table(t, func(events string) string { return streamStory(lines(events, `{"delta": "a", "done": true}`)) },
		lines(ui, `{"type": "data-tool-call", "data": {"name": "g"}}`), Malformed,
		lines(ui, `{"type": "data-toolStatus", "data": {"busy": true}}`), Malformed,
		lines(ui, `{"type": "data-transaction", "data": {"name": "g"}}`), "a",
		lines(ui, `{"type": "deed", "name": "g"}`), Malformed,
		lines(`{"type": "start"}`, ui, `{"type": "message-metadata"}`), "a",
		lines(agui, `{"type": "CUSTOM", "name": "tool_call", "value": {"name": "g"}}`), Malformed,
		lines(agui, `{"type": "CUSTOM", "name": "customer", "value": {"name": "Bob"}}`), "a",
		lines(agui, `{"type": "DEED_START", "deedName": "g"}`), Malformed,
		`{"event_kind": "deed", "what": "g"}`, Malformed,
		lines(own, `{"type": "action", "name": "g", "payload": {}}`), Malformed,
		lines(own, `{"type": "mcp_tool", "name": "g"}`), Malformed,
		lines(own, `{"event": "on_tool_start", "name": "g", "data": {}}`), Malformed,
		lines(own, `{"event": "on_tool_end", "name": "f"}`), "f() | a",
		lines(own, `{"type": "agent", "name": "billing"}`), "f() | a",
	)

	var named Stream
	for _, e := range [][2]string{{"", own}, {"tool_call", `{"type": "start", "name": "g"}`}, {"", `{"output": "a"}`}} {
		if err := named.Event(e[0], e[1]); err != nil {
			t.Fatal(err)
		}
	}
	if got := story(named.Answer()); got != Malformed {
		t.Errorf("a call under the transport's name: %s", got)
	}
}

func TestNoWordsOfAStreamAreLost(t *testing.T) {
	table(t, func(events string) string { return streamStory(lines(events, "[DONE]")) },
		lines(`{"delta": "a", "message_id": "1"}`, `{"delta": "b", "message_id": "2"}`), "ab | ?",
		`{"role": "support", "delta": "a"}`, "a | ?",
		`{"choices": [{"delta": {"audio": {"transcript": "a"}}}]}`, "a | ?",
		lines(`{"delta": "a"}`, `{"type": "answer", "text": "b"}`), Malformed,
		lines(`{"delta": "a"}`, `{"type": "answer", "text": "a"}`), "a | ?",
		lines(`{"delta": "a"}`, `{"type": "agent_status", "text": "b"}`), "a | ?",
	)
}

func TestOnlyAGoodStopIsAnAnswer(t *testing.T) {
	table(t, func(event string) string { return streamStory(lines(`{"delta": "a"}`, event, "[DONE]")) },
		`{"candidates": [{"finishReason": "PROHIBITED_CONTENT"}]}`, Reported,
		`{"messageStop": {"stopReason": "content_filtered"}}`, Reported,
		`{"type": "message_delta", "delta": {"stop_reason": "refusal"}}`, Reported,
		`{"type": "done", "stop_reason": "max_tokens"}`, Truncated,
		`{"type": "done", "stop_reason": "stop_sequence"}`, "a | ?",
	)
}

func TestEachStepsCallCountsUnderOneID(t *testing.T) {
	step := lines(`{"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "0", "function": {"name": "f", "arguments": ""}}]}}]}`,
		`{"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}`)
	table(t, streamStory, lines(step, step, `{"delta": "a", "done": true}`), "f({}) | f({}) | a")
}

func TestGeminisGrowingCountIsTakenOnce(t *testing.T) {
	table(t, joinEvents, lines(
		`{"candidates": [{"content": {"parts": [{"text": "a"}]}}], "usageMetadata": {"promptTokenCount": 3}}`,
		`{"candidates": [{"finishReason": "STOP"}], "usageMetadata": {"promptTokenCount": 3, "candidatesTokenCount": 1}}`,
	), `{"output":"a","usage":{"input_tokens":3,"output_tokens":1}}`)
}
