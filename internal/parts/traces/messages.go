package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	user      = "user"
	assistant = "assistant"
)

// message is a chat message in no vendor's shape. Package chat refuses what it
// does not know, as it must for a reply under test; spans hold any object at
// all, so here messages are looked for, and the rest is passed over.
type message struct {
	role, text     string
	calls, results []call
}

type call struct {
	id, name          string
	arguments, result gjson.Result
}

var roles = map[string]string{
	"user": user, "human": user, "humanmessage": user, "usermessage": user, "request": user,
	"assistant": assistant, "ai": assistant, "model": assistant, "agent": assistant, "bot": assistant, "chatbot": assistant,
	"aimessage": assistant, "aimessagechunk": assistant, "assistantmessage": assistant, "choice": assistant, "response": assistant,
	"system": "system", "developer": "system", "systemmessage": "system",
	"tool": "tool", "function": "tool", "toolmessage": "tool", "tool-response": "tool", "tool-call": assistant,
}

// roleOf also reads "MessageRole.USER" and "gen_ai.user.message".
func roleOf(word string) string {
	word = strings.TrimSuffix(strings.ToLower(word), ".message")
	return roles[word[strings.LastIndexByte(word, '.')+1:]]
}

// wrappers are the keys under which frameworks keep their messages.
var wrappers = []string{
	"messages", "newmessage", "choices", "candidates", "generations", "contents", "message", "content",
	"output", "outputs", "input", "inputs", "prompt", "response", "kwargs", "args", "update",
}

// messages finds the chat messages in a value. side is the role of those that name none.
func messages(value gjson.Result, side string) []message {
	f := finder{side: side}
	f.find(Decode(value), "", 0)
	return f.found
}

type finder struct {
	side  string
	found []message
}

// find takes role from an enclosing wrapper, if that had one.
func (f *finder) find(value gjson.Result, role string, depth int) {
	if depth > maxDepth {
		return
	}
	if value.IsArray() {
		items := value.Array()
		if len(items) == 2 && roleOf(items[0].Str) != "" && items[1].Type == gjson.String {
			f.found = append(f.found, message{role: roleOf(items[0].Str), text: items[1].Str})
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
	var part message
	if o["role"].Str == "" && o["type"].Str != "tool" && part.addCallOrResult(o) {
		if part.role = "tool"; part.calls != nil {
			part.role = assistant
		}
		f.found = append(f.found, part)
		return
	}
	if o["lc"].Exists() { // LangChain's serialised classes
		if class := o["id"].Array(); len(class) > 0 {
			role = roleOf(class[len(class)-1].Str)
		}
	}
	role = cmp.Or(roleOf(o["role"].Str), roleOf(o["type"].Str), roleOf(o["source"].Str), roleOf(o["kind"].Str), roleOf(o["event.name"].Str), role)
	content := o.First("content", "parts", "contents", "blocks", "text")
	switch inner := o.First("message", "data", "kwargs"); {
	case role != "" && inner.IsObject() && !content.Exists():
		f.find(inner, role, depth+1)
	case role != "" && (content.Exists() || inner.Exists() || o["role"].Exists()), o["parts"].IsArray(), o["toolcalls"].Exists() && !o["messages"].Exists() && !o["output"].Exists():
		f.found = append(f.found, newMessage(cmp.Or(role, f.side), o, firstFilled(content, inner)))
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
			inner, role = inner.Get("0"), assistant
		case "message":
			role = f.side
		}
		if f.find(inner, role, depth+1); len(f.found) > before {
			return
		}
	}
}

func newMessage(role string, o Object, content gjson.Result) message {
	m := message{role: role}
	if id := o.First("toolcallid", "callid", "id"); role == "tool" && !content.IsArray() {
		m.results = []call{{id: id.Str, name: o["name"].Str, result: content}}
		return m
	}
	if strings.HasPrefix(content.Str, "[{") { // parts that were stored as text
		if parts := Decode(content); isPart(parts.Get("0")) {
			content = parts
		}
	}
	for _, part := range content.Array() {
		m.addPart(part)
	}
	if m.text == "" {
		m.text = o["refusal"].Str
	}
	if role == "tool" && m.results == nil {
		m.results = []call{{id: o["toolcallid"].Str, result: gjson.Parse(Quote(m.text))}}
	}
	extra := Members(o["additionalkwargs"])
	// Anthropic's calls stand both in LangChain's content and in its list.
	if listed := Decode(firstFilled(o.First("toolcalls", "functioncall"), extra.First("toolcalls", "functioncall"))); Filled(listed) {
		m.calls = nil
		for _, item := range listed.Array() {
			m.addCall(Members(Decode(item)))
		}
	}
	return m
}

func isPart(value gjson.Result) bool {
	o := Members(value)
	return slices.Contains([]string{"text", "input_text", "output_text", "tool_use", "tool_result", "thinking"}, o["type"].Str) ||
		len(o) == 1 && o.First("text", "tooluse", "toolresult").Exists()
}

func (m *message) addPart(part gjson.Result) {
	text := part.Str
	if o := Members(part); o != nil && !m.addCallOrResult(o) && !o["thought"].Bool() {
		switch o.First("type", "partkind", "blocktype").Str {
		case "", "text", "input_text", "output_text", "user-prompt", "refusal":
			text = o.First("text", "content", "refusal").Str
		}
	}
	if m.text != "" && text != "" {
		m.text += "\n"
	}
	m.text += text
}

// addCallOrResult reports whether o is one.
func (m *message) addCallOrResult(o Object) bool {
	kind := strings.ReplaceAll(o.First("type", "partkind", "blocktype").Str, "-", "_")
	answer := Members(o.First("functionresponse", "toolresult"))
	switch {
	case answer != nil:
		o = answer
		fallthrough
	case strings.HasSuffix(kind, "tool_result"), strings.HasSuffix(kind, "_call_output"), kind == "tool_call_response", kind == "tool_return", kind == "function_result":
		m.results = append(m.results, call{
			id: o.First("toolcallid", "tooluseid", "callid", "id").Str, name: o.First("name", "toolname").Str,
			result: o.First("response", "result", "output", "content"),
		})
		return true
	case kind == "" && o.First("functioncall", "tooluse").IsObject():
		return m.addCall(Members(o.First("functioncall", "tooluse")))
	case strings.HasSuffix(kind, "tool_use"), strings.HasSuffix(kind, "_call"), o["toolcallid"].Exists() && o["toolname"].Exists():
		return m.addCall(o)
	}
	return false
}

func (m *message) addCall(o Object) bool {
	inner := o
	if function := Members(o["function"]); function != nil {
		inner = function
	}
	name := inner.First("name", "toolname", "functionname").Str
	if builtIn, ok := strings.CutSuffix(o["type"].Str, "_call"); ok && builtIn != "function" && builtIn != "tool" {
		name = cmp.Or(name, builtIn) // the vendor's own tools, such as web_search_call
	}
	if name != "" {
		m.calls = append(m.calls, call{
			id: o.First("callid", "toolcallid", "tooluseid", "id").Str, name: name,
			arguments: Decode(inner.First("arguments", "args", "input", "toolkwargs", "parameters", "action")), result: o["output"],
		})
	}
	return name != ""
}

// latest is the messages after the user's last one: this turn's.
func latest(all []message) []message {
	for i, m := range slices.Backward(all) {
		if m.fromUser() {
			return all[i+1:]
		}
	}
	return all
}

// Anthropic and Gemini send a tool's result in the user's role.
func (m message) fromUser() bool {
	return m.role == user && m.results == nil && strings.TrimSpace(m.text) != ""
}
