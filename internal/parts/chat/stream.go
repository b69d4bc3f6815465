package chat

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"ocena"
)

// Stream joins the events of a streamed reply. The zero value is ready.
//
// A stream must say that it is complete, after its last text: a server that
// gives up often closes the connection as cleanly as one that is done.
type Stream struct {
	// Map, if set, turns an event into the pieces that it holds, as JSON.
	Map func(event string) ([]string, error)

	answer Answer
	text   strings.Builder // said since the last tool call
	calls  []*streamedCall
	byKey  map[string]*streamedCall
	// spoke is set by any text, even an empty one.
	spoke, done bool
	// full is the newest text that came as the full one.
	full string
	// form is how the newest delta was written.
	form string
	// stopped is the stop reason in the newest event.
	stopped string
	last    string
}

type streamedCall struct {
	ocena.ToolCall
	id        string
	fragments strings.Builder
	// after counts the texts that came before the call.
	after int
}

// Event takes one event: its name, if the transport has names, and its data.
// Its error is an *ocena.Fault, or Map's.
func (s *Stream) Event(name, data string) error {
	if strings.TrimSpace(data) == "[DONE]" {
		s.done = true
		return nil
	}
	err := Valid(data)
	if err != nil && (!errors.Is(err, ErrNotJSON) || strings.HasPrefix(strings.TrimSpace(data), `{"`)) {
		return &ocena.Fault{Cause: Malformed, Message: "an event of the agent's stream " + err.Error(), Detail: Excerpt(data)}
	}
	event := gjson.Result{Type: gjson.String, Str: data}
	if parsed := gjson.Parse(data); err == nil && (parsed.Type == gjson.JSON || parsed.Type == gjson.String) {
		event = parsed
	}
	o := members(event)
	kind := strings.ToLower(cmp.Or(o.get("type").Str, o.get("event").Str, name))
	if strings.EqualFold(name, "error") {
		kind = "error"
	}
	if fault := failure(kind, o, data); fault != nil {
		return fault
	}
	if isReasoning(name) || isReasoning(kind) || kind == "ping" || kind == "heartbeat" {
		return nil
	}
	last := ends(kind, o) || ends(strings.ToLower(name), nil)
	if kind == "message_stop" && s.stopped == "tool_use" {
		last = false // the tools' results, and the answer, are yet to come
	}
	s.stopped = stopReason(o)
	if s.last == "" || !last {
		s.last = data
	}
	switch {
	case last && o == nil:
		err = nil
	case s.Map != nil:
		err = s.mapped(data)
	default:
		err = s.read(kind, event, o)
	}
	s.done = s.done || last
	return err
}

func (s *Stream) mapped(data string) error {
	pieces, err := s.Map(data)
	if err != nil {
		return err
	}
	for _, text := range pieces {
		piece := gjson.Parse(text)
		o := members(piece)
		if fault := reported(o, data); fault != nil {
			return fault
		}
		if err := s.plain("", piece, o); err != nil {
			return err
		}
		s.done = s.done || ends("", o)
	}
	return nil
}

func failure(kind string, o object, data string) *ocena.Fault {
	switch kind {
	case "error", "run_error", "response.failed", "abort":
		why := cmp.Or(o.get("error").Get("message").Str, o.get("message", "error_text", "error").Str, data)
		return &ocena.Fault{Cause: Reported, Message: "the agent's stream reported an error: " + Headline(why), Detail: Excerpt(data)}
	case "tool_result", "tool-result", "tool_call_result":
		return nil // a tool's error is for the agent to handle
	}
	switch reason := stopReason(o); {
	case kind == "response.incomplete", reason == "length", reason == "max_tokens":
		return &ocena.Fault{Cause: Truncated, Message: "the agent's stream stopped at its token limit", Detail: Excerpt(data)}
	case reason == "error", reason == "content_filter":
		return &ocena.Fault{Cause: Reported, Message: "the agent's stream stopped with the reason " + reason, Detail: Excerpt(data)}
	}
	return reported(o, data)
}

func stopReason(o object) string {
	return cmp.Or(o.get("choices").Get("0.finish_reason").Str, o.get("delta").Get("stop_reason").Str, o.get("finish_reason", "done_reason").Str)
}

func ends(kind string, o object) bool {
	switch kind {
	case "done", "end", "final", "finish", "complete", "completed", "message_stop", "message_end", "response.completed", "run_finished":
		return true
	}
	return o.get("done").Type == gjson.True || o.get("choices").Get("0.finish_reason").Str == "stop"
}

// Answer is the joined reply, once the stream has closed.
func (s *Stream) Answer() (Answer, error) {
	if !s.spoke {
		message := "the agent's stream holds no text that ocena knows how to read"
		var g guess
		if Valid(s.last) == nil {
			g.visit("", "", gjson.Parse(s.last), 0)
		}
		if g.output != "" && s.Map == nil {
			message += Advice("{delta: " + g.output + "}")
		}
		return Answer{}, &ocena.Fault{Cause: NoOutput, Message: message, Detail: Excerpt(s.last)}
	}
	if !s.done {
		return Answer{}, &ocena.Fault{
			Cause:   BrokenOff,
			Message: `the agent's stream closed without saying that it was complete; end it with [DONE] or {"done": true}, or have the response mapping set "done"`,
			Detail:  "The last event:\n" + Excerpt(s.last),
		}
	}
	answer := s.answer
	answer.Output = s.text.String()
	if n := len(answer.Interim); answer.Output == "" && n > 0 {
		answer.Output, answer.Interim = answer.Interim[n-1], answer.Interim[:n-1]
	}
	texts := append(answer.Interim, answer.Output)
	answer.Interim, answer.Output = nil, ""
	said := 0
	for _, call := range s.calls {
		for ; said < min(call.after, len(texts)); said++ {
			answer.AddText(texts[said])
		}
		if call.Name == "" {
			return Answer{}, &ocena.Fault{Cause: Malformed, Message: "a tool call in the agent's stream has no name", Detail: Excerpt(call.fragments.String())}
		}
		if call.fragments.Len() > 0 {
			call.Arguments = Arguments(call.fragments.String())
		}
		answer.AddToolCall(call.ToolCall)
	}
	for _, text := range texts[said:] {
		answer.AddText(text)
	}
	return answer, nil
}

func (s *Stream) delta(text gjson.Result) {
	if text.Type == gjson.String {
		s.text.WriteString(text.Str)
		s.spoke = true
		s.done = s.done && text.Str == ""
	}
}

// final takes the full text, which repeats the deltas or corrects them.
func (s *Stream) final(text string) error {
	if text != "" && !strings.HasPrefix(text, s.full) {
		return &ocena.Fault{Cause: Malformed, Message: "the agent's stream has several full texts that differ" + Advice("{delta: .output}"), Detail: Excerpt(s.last)}
	}
	// A text that keeps growing is no sign of the end.
	s.spoke, s.done = true, s.full == "" || s.done && len(text) <= len(s.full)
	s.full = cmp.Or(text, s.full)
	streamed := s.text.String()
	if text == "" || text == strings.Join(s.answer.Interim, "")+streamed {
		return nil
	}
	// What the user saw and the final text leaves out was still said.
	if !strings.Contains(text, strings.TrimSpace(streamed)) {
		s.answer.Interim = append(s.answer.Interim, streamed)
	}
	s.text.Reset()
	s.text.WriteString(text)
	return nil
}

// begin starts a tool call, to be found later under key.
func (s *Stream) begin(key string, call ocena.ToolCall) *streamedCall {
	if strings.TrimSpace(s.text.String()) != "" {
		s.answer.Interim = append(s.answer.Interim, s.text.String())
		s.text.Reset()
	}
	if s.byKey == nil {
		s.byKey = map[string]*streamedCall{}
	}
	streamed := &streamedCall{ToolCall: call, after: len(s.answer.Interim)}
	s.calls, s.byKey[key], s.done = append(s.calls, streamed), streamed, false
	return streamed
}

func (s *Stream) call(key string) *streamedCall {
	if call := s.byKey[key]; call != nil {
		return call
	}
	return s.begin(key, ocena.ToolCall{})
}
