package traces

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/parts/chat"
)

type timedCall struct {
	chat.Call
	at  time.Time
	ran bool
}

// Calls lists each tool call once. A call shows as a model's request, as a
// tool's span, or as both; the list is nil only if the trace knows of no tools.
// whole is false if a model may have called a tool that the trace does not name.
func (t *Trace) Calls() (calls []ocena.ToolCall, whole bool) { return t.calls(newTree(t.Spans)) }

func (t *Trace) calls(spans tree) ([]ocena.ToolCall, bool) {
	all := merge(t.requests(spans), executions(spans))
	t.addResults(all, spans)
	var calls []ocena.ToolCall
	asked, blind := 0, 0
	for _, n := range spans {
		if n.Kind == Model && (n.offered || strings.Contains(n.Input.String(), `"tools"`)) {
			calls = []ocena.ToolCall{}
		}
		if n.Kind == Model && strings.Contains(n.finish, "tool") && !n.aboveModel {
			asked++
		}
		if n.Kind == Model && n.finish == "" && !chat.Filled(n.Output) && !n.Failed && !n.aboveModel {
			blind++
		}
	}
	for _, c := range all {
		if !carriesReply(c.Name) {
			calls = append(calls, ocena.ToolCall{Name: c.Name, Arguments: rawOf(c.Arguments), Result: rawOf(plainResult(c.Result))})
		}
	}
	// Between two model calls that recorded nothing, a tool without a span may have run.
	return calls, len(all) >= asked && (blind < 2 || len(all) > 0)
}

// requests are the calls that models asked for. Instrumentation can wrap one
// model call in several spans, so only the innermost is read.
func (t *Trace) requests(spans tree) []*timedCall {
	var all []*timedCall
	seen := map[[3]string]bool{}
	add := func(value gjson.Result, at time.Time) {
		for _, m := range chat.Latest(chat.Find(value, chat.Assistant)) {
			for _, c := range m.Calls {
				// Local servers give every call one short id, or the tool's name.
				key := [3]string{c.ID, c.Name, canonical(c.Arguments)}
				if len(c.ID) < 12 || c.ID == c.Name || !seen[key] {
					seen[key] = true
					all = append(all, &timedCall{Call: c, at: at})
				}
			}
		}
	}
	models := spans.where(func(n *node) bool { return n.Kind == Model && !n.aboveModel })
	for _, n := range models {
		add(n.Output, n.Start)
	}
	// Without those, a list of the turn's messages has them.
	lists := []gjson.Result{t.Output}
	for _, n := range spans.where((*node).outer) {
		lists = append(lists, n.Output)
	}
	if len(models) > 0 {
		lists = append(lists, models[len(models)-1].Input)
	}
	for i := 0; i < len(lists) && all == nil; i++ {
		add(lists[i], time.Time{})
	}
	return all
}

// executions are the tool spans, apart from those that only repeat the one
// around them, as an MCP server's repeats its client's.
func executions(spans tree) []*timedCall {
	var all []*timedCall
	// nearest is the tool span at or above a span, with no model in between.
	nearest, callOf, repeated := map[*node]*node{}, map[*node]*timedCall{}, map[*node]bool{}
	for _, n := range spans {
		above := nearest[n.parent]
		name := cmp.Or(n.tool, spanToolName(n.Name))
		if n.Kind != Tool || strings.HasPrefix(name, "(merged") { // Google's ADK sums up parallel calls so
			if n.Kind != Model {
				nearest[n] = above
			}
			continue
		}
		c, outer := &timedCall{Call: chat.Call{ID: n.callID, Name: name, Arguments: plainArguments(n.Input), Result: n.Output}, at: n.Start}, callOf[above]
		if outer != nil && !repeated[above] && (toolKey(outer.Name) == toolKey(name) || c.ID != "" && c.ID == outer.ID) {
			repeated[above] = true // a second one inside it is a second call
			outer.Arguments, outer.Result = chat.FirstFilled(outer.Arguments, c.Arguments), chat.FirstFilled(outer.Result, c.Result)
			c = outer
		} else {
			all = append(all, c)
		}
		nearest[n], callOf[n] = n, c
	}
	return all
}

// merge pairs executions with requests, by the surest sign first. The request
// has the name and arguments as the model wrote them, free of any wrapper.
func merge(requests, executed []*timedCall) []*timedCall {
	for _, key := range []func(*timedCall) string{
		func(c *timedCall) string { return c.ID },
		func(c *timedCall) string { return toolKey(c.Name) + canonical(c.Arguments) },
		func(c *timedCall) string { return toolKey(c.Name) },
		// A span may be named after its class, or carry its server's prefix.
		func(c *timedCall) string {
			if strings.ContainsAny(c.Name, ".:") || !c.ran {
				return strings.TrimPrefix(canonical(c.Arguments), "{}")
			}
			return ""
		},
	} {
		if len(requests) == 0 || len(executed) == 0 {
			break
		}
		waiting := map[string][]*timedCall{}
		for _, request := range requests {
			if !request.ran {
				waiting[key(request)] = append(waiting[key(request)], request)
			}
		}
		executed = slices.DeleteFunc(executed, func(c *timedCall) bool {
			c.ran = true
			k := key(c)
			if k == "" || len(waiting[k]) == 0 {
				return false
			}
			request := waiting[k][0]
			waiting[k] = waiting[k][1:]
			request.ran, request.Result, request.Arguments = true, c.Result, chat.FirstFilled(request.Arguments, c.Arguments)
			if request.at.IsZero() {
				request.at = c.at
			}
			return true
		})
	}
	for i := 1; i < len(requests); i++ { // a request without a time keeps its place
		if requests[i].at.Before(requests[i-1].at) {
			requests[i].at = requests[i-1].at
		}
	}
	all := slices.Concat(requests, executed)
	slices.SortStableFunc(all, func(a, b *timedCall) int { return a.at.Compare(b.at) })
	return all
}

// addResults finds the results that no span has in what the models were told next.
func (t *Trace) addResults(calls []*timedCall, spans tree) {
	missing := map[string]*timedCall{}
	for _, c := range calls {
		if !chat.Filled(c.Result) {
			missing[cmp.Or(c.ID, c.Name)] = c
		}
	}
	lists := []gjson.Result{t.Output}
	for _, n := range spans.where(func(n *node) bool { return n.Kind == Model }) {
		lists = append(lists, n.Input)
	}
	for i := 0; i < len(lists) && len(missing) > 0; i++ {
		for _, m := range chat.Latest(chat.Find(lists[i], chat.User)) {
			for _, answered := range m.Results {
				if key := cmp.Or(answered.ID, answered.Name); missing[key] != nil {
					missing[key].Result = answered.Result
					delete(missing, key)
				}
			}
		}
	}
}

// toolKey is alike for weather.get and Weather-Get.
func toolKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func canonical(value gjson.Result) string { return plain.Sorted([]byte(value.Raw), "") }

// plainArguments takes off what decorators record around a function's arguments.
func plainArguments(value gjson.Result) gjson.Result {
	value = chat.Decode(value)
	o := chat.Members(value)
	switch positional := o["args"].Array(); {
	case o["inputstr"].Exists():
		return chat.Decode(o.First("inputs", "inputstr"))
	case o["type"].Str == "tool_call":
		return o["args"]
	case o["kwargs"].IsObject() && len(positional) == 0 && len(o) <= 3:
		return o["kwargs"]
	case o["kwargs"].IsObject() && len(positional) == 1 && positional[0].IsObject() && !chat.Filled(o["kwargs"]):
		return positional[0]
	case len(o) == 1 && o["input"].IsObject():
		return o["input"]
	}
	return value
}

// plainResult takes off LangChain's tool message and MCP's list of blocks.
func plainResult(value gjson.Result) gjson.Result {
	value = chat.Decode(value)
	if o := chat.Members(value); o["toolcallid"].Exists() || chat.IsPart(o["content"].Get("0")) {
		value = o["content"]
	}
	if value.IsArray() && value.Get("#").Int() == 1 && chat.IsPart(value.Get("0")) {
		value = value.Get("0.text")
	}
	return chat.Decode(value)
}

func rawOf(value gjson.Result) json.RawMessage {
	switch value.Type {
	case gjson.Null:
		return nil
	case gjson.String:
		return chat.Value(value.Str)
	}
	return json.RawMessage(strings.ToValidUTF8(value.Raw, "\uFFFD"))
}
