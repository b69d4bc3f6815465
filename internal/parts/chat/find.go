package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The roles that speak.
const (
	User      = "user"
	Assistant = "assistant"
)

// Message is a chat message in no vendor's shape.
type Message struct {
	Role, Text     string
	Calls, Results []Call
}

// Call is a tool call, or its result.
type Call struct {
	ID, Name          string
	Arguments, Result gjson.Result
}

var roles = map[string]string{
	"user": User, "human": User, "humanmessage": User, "usermessage": User, "request": User,
	"assistant": Assistant, "ai": Assistant, "model": Assistant, "agent": Assistant, "bot": Assistant, "chatbot": Assistant,
	"aimessage": Assistant, "aimessagechunk": Assistant, "assistantmessage": Assistant, "choice": Assistant, "response": Assistant,
	"system": "system", "developer": "system", "systemmessage": "system",
	"tool": "tool", "function": "tool", "toolmessage": "tool", "tool-response": "tool", "tool-call": Assistant,
}

// RoleOf also reads "MessageRole.USER" and "gen_ai.user.message".
func RoleOf(word string) string {
	word = strings.TrimSuffix(strings.ToLower(word), ".message")
	return roles[word[strings.LastIndexByte(word, '.')+1:]]
}

// wrappers are the keys under which frameworks keep their messages.
var wrappers = []string{
	"messages", "newmessage", "choices", "candidates", "generations", "contents", "message", "content",
	"output", "outputs", "input", "inputs", "prompt", "response", "kwargs", "args", "update",
}

// Find looks for chat messages in any value of a span, and passes over the rest.
// side is the role of those that name none.
func Find(value gjson.Result, side string) []Message {
	f := finder{side: side}
	f.find(Decode(value), "", 0)
	return f.found
}

type finder struct {
	side  string
	found []Message
}

// find takes role from an enclosing wrapper, if that had one.
func (f *finder) find(value gjson.Result, role string, depth int) {
	if depth > maxDepth {
		return
	}
	if value.IsArray() {
		items := value.Array()
		if len(items) == 2 && RoleOf(items[0].Str) != "" && items[1].Type == gjson.String {
			f.found = append(f.found, Message{Role: RoleOf(items[0].Str), Text: items[1].Str})
			return
		}
		for _, item := range items {
			f.find(item, role, depth+1)
		}
		return
	}
	o := Members(value)
	if o == nil {
		return
	}
	var part Message
	if o["role"].Str == "" && o["type"].Str != "tool" && part.addCallOrResult(o) {
		if part.Role = "tool"; part.Calls != nil {
			part.Role = Assistant
		}
		f.found = append(f.found, part)
		return
	}
	if o["lc"].Exists() { // LangChain's serialised classes
		if class := o["id"].Array(); len(class) > 0 {
			role = RoleOf(class[len(class)-1].Str)
		}
	}
	role = cmp.Or(RoleOf(o["role"].Str), RoleOf(o["type"].Str), RoleOf(o["source"].Str), RoleOf(o["kind"].Str), RoleOf(o["event.name"].Str), role)
	content := o.First("content", "parts", "contents", "blocks", "text")
	switch inner := o.First("message", "data", "kwargs"); {
	case role != "" && inner.IsObject() && !content.Exists():
		f.find(inner, role, depth+1)
	case role != "" && (content.Exists() || inner.Exists() || o["role"].Exists()), o["parts"].IsArray(), o["toolcalls"].Exists() && !o["messages"].Exists() && !o["output"].Exists():
		f.found = append(f.found, newMessage(cmp.Or(role, f.side), o, FirstFilled(content, inner)))
	default:
		f.unwrap(o, depth)
	}
}

func (f *finder) unwrap(o Object, depth int) {
	before := len(f.found)
	for _, key := range wrappers {
		inner, role := Decode(o[key]), ""
		switch key {
		case "choices", "candidates": // the others are alternatives, not more of the same
			inner, role = inner.Get("0"), Assistant
		case "message":
			role = f.side
		}
		if f.find(inner, role, depth+1); len(f.found) > before {
			return
		}
	}
}

func newMessage(role string, o Object, content gjson.Result) Message {
	m := Message{Role: role}
	if id := o.First("toolcallid", "callid", "id"); role == "tool" && !content.IsArray() {
		m.Results = []Call{{ID: id.Str, Name: o["name"].Str, Result: content}}
		return m
	}
	if strings.HasPrefix(content.Str, "[{") { // parts that were stored as text
		if parts := Decode(content); IsPart(parts.Get("0")) {
			content = parts
		}
	}
	for _, part := range content.Array() {
		m.addPart(part)
	}
	if m.Text == "" {
		m.Text = o["refusal"].Str
	}
	if role == "tool" && m.Results == nil {
		m.Results = []Call{{ID: o["toolcallid"].Str, Result: gjson.Parse(Quote(m.Text))}}
	}
	extra := Members(o["additionalkwargs"])
	// Anthropic's calls stand both in LangChain's content and in its list.
	if listed := Decode(FirstFilled(o.First("toolcalls", "functioncall"), extra.First("toolcalls", "functioncall"))); Filled(listed) {
		m.Calls = nil
		for _, item := range listed.Array() {
			m.addCall(Members(Decode(item)))
		}
	}
	return m
}

// IsPart reports whether a value is a part of a message.
func IsPart(value gjson.Result) bool {
	o := Members(value)
	return slices.Contains([]string{"text", "input_text", "output_text", "tool_use", "tool_result", "thinking"}, o["type"].Str) ||
		len(o) == 1 && o.First("text", "tooluse", "toolresult").Exists()
}

func (m *Message) addPart(part gjson.Result) {
	text := part.Str
	if o := Members(part); o != nil && !m.addCallOrResult(o) && !o["thought"].Bool() {
		switch o.First("type", "partkind", "blocktype").Str {
		case "", "text", "input_text", "output_text", "user-prompt", "refusal":
			text = o.First("text", "content", "refusal").Str
		}
	}
	if m.Text != "" && text != "" {
		m.Text += "\n"
	}
	m.Text += text
}

// addCallOrResult reports whether o is one.
func (m *Message) addCallOrResult(o Object) bool {
	kind := strings.ReplaceAll(o.First("type", "partkind", "blocktype").Str, "-", "_")
	answer := Members(o.First("functionresponse", "toolresult"))
	switch {
	case answer != nil:
		o = answer
		fallthrough
	case strings.HasSuffix(kind, "tool_result"), strings.HasSuffix(kind, "_call_output"), kind == "tool_call_response", kind == "tool_return", kind == "function_result":
		m.Results = append(m.Results, Call{
			ID: o.First("toolcallid", "tooluseid", "callid", "id").Str, Name: o.First("name", "toolname").Str,
			Result: o.First("response", "result", "output", "content"),
		})
		return true
	case kind == "" && o.First("functioncall", "tooluse").IsObject():
		return m.addCall(Members(o.First("functioncall", "tooluse")))
	case strings.HasSuffix(kind, "tool_use"), strings.HasSuffix(kind, "_call"), o["toolcallid"].Exists() && o["toolname"].Exists():
		return m.addCall(o)
	}
	return false
}

func (m *Message) addCall(o Object) bool {
	inner := o
	if function := Members(o["function"]); function != nil {
		inner = function
	}
	name := inner.First("name", "toolname", "functionname").Str
	if builtIn, ok := strings.CutSuffix(o["type"].Str, "_call"); ok && builtIn != "function" && builtIn != "tool" {
		name = cmp.Or(name, builtIn) // the vendor's own tools, such as web_search_call
	}
	if name != "" {
		m.Calls = append(m.Calls, Call{
			ID: o.First("callid", "toolcallid", "tooluseid", "id").Str, Name: name,
			Arguments: Decode(inner.First("arguments", "args", "input", "toolkwargs", "parameters", "action")), Result: o["output"],
		})
	}
	return name != ""
}

// Latest is the messages after the user's last one: this turn's.
func Latest(all []Message) []Message {
	for i, m := range slices.Backward(all) {
		if m.FromUser() {
			return all[i+1:]
		}
	}
	return all
}

// FromUser reports whether the user spoke. Anthropic and Gemini send a tool's result in the user's role.
func (m Message) FromUser() bool {
	return m.Role == User && m.Results == nil && strings.TrimSpace(m.Text) != ""
}

// TextOf is the text of a list of parts.
func TextOf(parts gjson.Result) string { return newMessage(Assistant, nil, parts).Text }
