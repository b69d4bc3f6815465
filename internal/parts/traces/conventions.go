package traces

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ocena/internal/parts/chat"
)

// Attributes are a span's, by their dotted names.
type Attributes map[string]gjson.Result

// Event is a span's event, or a log record that names the span.
type Event struct {
	Name       string
	Attributes Attributes
}

func (a Attributes) first(keys ...string) gjson.Result { return chat.Object(a).First(keys...) }

var kinds = map[string]Kind{
	"tool": Tool, "execute_tool": Tool, "ai.toolcall": Tool, "function_tool": Tool, "tools/call": Tool,
	"llm": Model, "generation": Model, "chat": Model, "chat_model": Model, "completion": Model,
	"text_completion": Model, "generate_content": Model, "chat.completions": Model, "chat.streaming_completions": Model,
	"agent": Agent, "invoke_agent": Agent, "workflow": Agent, "invoke_workflow": Agent,
	"ai.generatetext": Agent, "ai.streamtext": Agent, "ai.generateobject": Agent, "ai.streamobject": Agent,
	"ai.generatetext.dogenerate": Model, "ai.streamtext.dostream": Model,
	"ai.generateobject.dogenerate": Model, "ai.streamobject.dostream": Model,
	"embedding": Aside, "embeddings": Aside, "retriever": Aside, "retrieval": Aside, "reranker": Aside,
	"guardrail": Aside, "evaluator": Aside, "create_agent": Aside, "ai.embed.doembed": Aside, "ai.embedmany.doembed": Aside,
}

// KindOf reads any convention's word for a kind of span.
func KindOf(word string) Kind { return kinds[strings.ToLower(word)] }

// Describe fills in what the span still lacks from its attributes and events,
// by the GenAI conventions old and new, OpenInference, and the frameworks' own.
func (s *Span) Describe(a Attributes, events []Event) {
	for _, key := range []string{
		"openinference.span.kind", "gen_ai.operation.name", "ai.operationId", "traceloop.span.kind", "langsmith.span.kind",
		"langfuse.observation.type", "mlflow.spanType", "llm.request.type", "mcp.method.name",
	} {
		s.Kind = cmp.Or(s.Kind, KindOf(chat.Decode(a[key]).Str))
	}
	s.tool = a.first("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "lk.function_tool.name").Str
	s.callID = a.first("gen_ai.tool.call.id", "ai.toolCall.id", "tool.id", "tool_call.id").Str
	s.Session = cmp.Or(s.Session, a.first("gen_ai.conversation.id", "session.id", "langfuse.session.id",
		"ai.telemetry.metadata.sessionId", "traceloop.association.properties.session_id",
		"traceloop.association.properties.thread_id").String())
	switch {
	case s.Kind == Step && (s.tool != "" || strings.HasPrefix(s.Name, "execute_tool ")),
		s.Kind == Model && a["ai.toolCall.name"].Exists():
		s.Kind = Tool
	case s.Kind == Step && a.first("gen_ai.request.model", "gen_ai.response.model", "llm.model_name").Exists():
		s.Kind = Model
	}
	if s.Kind == Tool {
		s.describeTool(a, events)
		return
	}

	s.offered = a.first("gen_ai.tool.definitions", "ai.prompt.tools", "llm.tools.0.tool.json_schema", "llm.request.functions.0.name").Exists()
	s.finish = a.first("gen_ai.response.finish_reasons", "ai.response.finishReason", "gen_ai.completion.0.finish_reason", "llm.finish_reason").Raw
	in, out := eventMessages(events)
	s.Input = chat.FirstFilled(s.Input, a.first("langfuse.observation.input", "gen_ai.input.messages"), a.nested("llm.input_messages.", chat.User),
		a.nested("gen_ai.prompt.", chat.User), in, a.first("gen_ai.prompt", "ai.prompt.messages", "ai.prompt", "input.value",
			"traceloop.entity.input", "gcp.vertex.agent.llm_request", "mlflow.spanInputs", "pydantic_ai.all_messages",
			"all_messages_events", "events", "lk.user_input", "lk.input_text", "prompt", "input"))
	s.Output = chat.FirstFilled(s.Output, a.first("langfuse.observation.output", "gen_ai.output.messages"), a.nested("llm.output_messages.", chat.Assistant),
		a.nested("gen_ai.completion.", chat.Assistant), out, a.vercelReply(), a.first("gen_ai.completion", "output.value",
			"traceloop.entity.output", "gcp.vertex.agent.llm_response", "mlflow.spanOutputs", "final_result",
			"pydantic_ai.all_messages", "all_messages_events", "events", "lk.response.text", "output"))
}

func (s *Span) describeTool(a Attributes, events []Event) {
	s.tool = cmp.Or(s.tool, a["traceloop.entity.name"].Str, spanToolName(s.Name))
	var in, out gjson.Result
	for _, event := range events {
		switch event.Name {
		case "gen_ai.tool.message":
			in = event.Attributes["content"]
		case "gen_ai.choice":
			out = event.Attributes["message"]
		}
	}
	s.Input = chat.FirstFilled(s.Input, a.first("gen_ai.tool.call.arguments", "ai.toolCall.args", "ai.toolCall.input", "tool_arguments",
		"gcp.vertex.agent.tool_call_args", "lk.function_tool.arguments", "langfuse.observation.input", "input.value",
		"traceloop.entity.input", "mlflow.spanInputs", "gen_ai.tool.input", "gen_ai.prompt", "input"), in)
	s.Output = chat.FirstFilled(s.Output, a.first("gen_ai.tool.call.result", "ai.toolCall.result", "ai.toolCall.output", "tool_response",
		"gcp.vertex.agent.tool_response", "lk.function_tool.output", "langfuse.observation.output", "output.value",
		"traceloop.entity.output", "mlflow.spanOutputs", "gen_ai.tool.output", "gen_ai.completion", "output"), out)
}

// spanToolName takes the framework's words off a tool span's name.
func spanToolName(name string) string {
	for _, prefix := range []string{"execute_tool ", "running tool: ", "tools/call ", "ai.toolCall ", "Tool: ", "tool: ", "tool.", "tool:", "tool "} {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, suffix := range []string{".tool", "._use", "._run", ".run"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.TrimSpace(name)
}

func (a Attributes) vercelReply() gjson.Result {
	text := a.first("ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")
	calls := a.first("ai.response.toolCalls", "ai.result.toolCalls")
	if !text.Exists() && !calls.Exists() {
		return gjson.Result{}
	}
	return gjson.Parse(`{"role":"assistant","content":` + chat.Quote(text.String()) + `,"tool_calls":` + cmp.Or(calls.Raw, "[]") + `}`)
}

// eventMessages reads the conventions that put messages in events.
func eventMessages(events []Event) (in, out gjson.Result) {
	var inputs, outputs []string
	for _, event := range events {
		a := event.Attributes
		in = chat.FirstFilled(in, a.first("gen_ai.input.messages", "gen_ai.prompt"))
		out = chat.FirstFilled(out, a.first("gen_ai.output.messages", "gen_ai.completion"))
		role, isMessage := strings.CutSuffix(strings.TrimPrefix(event.Name, "gen_ai."), ".message")
		if !isMessage && role != "choice" {
			continue
		}
		body := chat.Decode(a.first("gen_ai.event.content", "body")).Raw
		if !strings.HasPrefix(body, "{") {
			body = a.JSON()
		}
		if isMessage {
			inputs = append(inputs, `{"event.name":`+chat.Quote(event.Name)+`,"message":`+body+`}`)
		} else {
			outputs = append(outputs, `{"event.name":"gen_ai.choice","message":`+body+`}`)
		}
	}
	return chat.FirstFilled(in, list(inputs)), chat.FirstFilled(out, list(outputs))
}

func list(items []string) gjson.Result {
	if len(items) == 0 {
		return gjson.Result{}
	}
	return gjson.Parse("[" + strings.Join(items, ",") + "]")
}

// JSON is the attributes as one object, with those that hold JSON decoded.
func (a Attributes) JSON() string {
	members := make([]string, 0, len(a))
	for _, key := range slices.Sorted(maps.Keys(a)) {
		value := a[key]
		if decoded := chat.Decode(value); decoded.Type == gjson.JSON {
			value = decoded
		}
		members = append(members, chat.Quote(key)+":"+cmp.Or(value.Raw, "null"))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// branch is a JSON value under construction from dotted keys.
type branch struct {
	leaf     string
	children map[string]*branch
}

// nested rebuilds the messages that were flattened into keys such as
// prefix+"0.message.content". Those that name no role are given one.
func (a Attributes) nested(prefix, role string) gjson.Result {
	var root branch
	for key, value := range a {
		path, ok := strings.CutPrefix(key, prefix)
		if !ok || path == "" || path[0] < '0' || path[0] > '9' || value.Str == "__REDACTED__" {
			continue
		}
		at := &root
		for _, part := range strings.SplitN(path, ".", maxDepth) {
			if part == "message_content" || part == "tool_call" {
				continue
			}
			if at.children == nil {
				at.children = map[string]*branch{}
			}
			if at.children[part] == nil {
				at.children[part] = &branch{}
			}
			at = at.children[part]
		}
		at.leaf = value.Raw
	}
	if root.children == nil {
		return gjson.Result{}
	}
	for _, m := range root.children {
		if m.children != nil && m.children["role"] == nil {
			m.children["role"] = &branch{leaf: chat.Quote(role)}
		}
	}
	return gjson.Parse(root.json())
}

func (b *branch) json() string {
	if b.children == nil {
		return cmp.Or(b.leaf, "null")
	}
	keys := slices.SortedFunc(maps.Keys(b.children), func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x, y)) })
	_, notList := strconv.Atoi(keys[0])
	for i, key := range keys {
		if keys[i] = b.children[key].json(); notList != nil {
			keys[i] = chat.Quote(key) + ":" + keys[i]
		}
	}
	if notList != nil {
		return "{" + strings.Join(keys, ",") + "}"
	}
	return "[" + strings.Join(keys, ",") + "]"
}
