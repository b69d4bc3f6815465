package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/testenv/fakellm"
)

// orderServer lists one tool a page.
func orderServer() *mcp.Server {
	type order struct {
		ID int `json:"id"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "orders"}, &mcp.ServerOptions{PageSize: 1})
	refunds := 0
	mcp.AddTool(server, &mcp.Tool{Name: "refund", Description: "Refunds an order."}, func(_ context.Context, _ *mcp.CallToolRequest, in order) (*mcp.CallToolResult, any, error) {
		if in.ID != 7 {
			return nil, nil, errors.New("no such order")
		}
		refunds++
		return nil, map[string]int{"refunds": refunds}, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "crash"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		fmt.Fprintln(os.Stderr, "disk full")
		os.Exit(2)
		return nil, nil, nil
	})
	return server
}

// obey calls the tool that the user names, and then repeats its result.
func obey(r fakellm.Request) fakellm.Reply {
	if results := r.Messages[len(r.Messages)-1].ToolResults; len(results) > 0 {
		return fakellm.Reply{Text: fmt.Sprint(results[0].IsError, " ", results[0].Content)}
	}
	name, arguments, _ := strings.Cut(r.Prompt(), " ")
	return fakellm.Reply{Text: "One moment.", ToolCalls: []llm.ToolCall{{Name: name, Arguments: json.RawMessage(arguments)}}}
}

func looping(model *fakellm.Server, loop config.Loop) config.Agent {
	loop.Model = model.Model("anthropic", "small")
	return config.Agent{Adapter: "loop", Target: &loop}
}

func TestLoopWithAnMCPServer(t *testing.T) {
	t.Parallel()
	server := orderServer()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("Authorization"), "Bearer t")
		handler.ServeHTTP(w, r)
	})
	for _, source := range []config.MCP{{Command: self("as-mcp")}, {URL: address, Headers: map[string]string{"Authorization": "Bearer t"}}} {
		model := fakellm.New(t, obey)
		a := start(t, looping(model, config.Loop{MCP: &source, Tools: map[string]ocena.Tool{"refund": {Description: "Reworded."}}}), "")
		reply := ask(t, a, `refund {"id":7}`)
		equal(t, asJSON(reply.ToolCalls), `[{"name":"refund","arguments":{"id":7},"result":{"refunds":1}}]`)
		equal(t, asJSON(reply.Interim), `["One moment."]`)
		equal(t, ask(t, a, `refund {"id":8}`).Output, "true no such order")
		holds(t, ask(t, a, `refund {"id":"seven"}`).Output, "true ", "integer")

		tools := model.Requests()[0].Tools
		equal(t, len(tools), 2)
		holds(t, tools[1].Description+string(tools[1].Parameters), "Reworded.", `"id"`)
		if source.Command != nil {
			refuse(t, a, "crash {}", "agent:mcp")
			refuse(t, a, `refund {"id":7}`, "agent:mcp")
		}
	}

	_, err := New(t.Context(), looping(fakellm.New(t, obey), config.Loop{MCP: &config.MCP{Command: []string{"exit 1"}}}), Env{})
	equal(t, errors.Is(err, ErrStart), true)
}

func TestWhatMCPAllowsReachesTheModel(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("n", 100)
	said := func(text string, structured any) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: structured}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "orders"}, nil)
	for name, result := range map[string]*mcp.CallToolResult{
		"orders.get": said("dotted", nil), "a.b": said("dot", nil), "a_b": said("line", nil), long: said("long", nil),
		"both": said("Sunny.", map[string]int{"c": 20}), "twice": said(`{ "c": 20 }`, map[string]int{"c": 20}),
		"wrapped": said("Sunny.", map[string]string{"result": "Sunny."}), "broken": nil,
	} {
		tool := &mcp.Tool{Name: name, Description: name, InputSchema: json.RawMessage(`{"type":"object"}`)}
		server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if result == nil {
				return nil, errors.New("the warehouse is closed")
			}
			return result, nil
		})
	}
	var status atomic.Int64
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if code := int(status.Load()); code != 0 {
			http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"not now"}}`, code)
			return
		}
		handler.ServeHTTP(w, r)
	})
	allowed := regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	model := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		reply := obey(r)
		for _, tool := range r.Tools {
			if !allowed.MatchString(tool.Name) {
				return fakellm.Reply{Status: http.StatusBadRequest, Text: "invalid name " + tool.Name}
			}
			if tool.Description+" {}" == r.Prompt() {
				reply.ToolCalls[0].Name = tool.Name
			}
		}
		return reply
	})
	a := start(t, looping(model, config.Loop{MCP: &config.MCP{URL: address}}), "")
	for name, want := range map[string]string{
		"orders.get": "false dotted", "a.b": "false dot", "a_b": "false line", long: "false long",
		"both": "false Sunny.\n{\"c\":20}", "twice": `false { "c": 20 }`, "wrapped": "false Sunny.",
		"broken": "true the warehouse is closed",
	} {
		reply := ask(t, a, name+" {}")
		equal(t, reply.Output, want)
		equal(t, reply.ToolCalls[0].Name, name)
	}
	// A server that is down or refuses ocena has run no tool, so the trial is not measured.
	for _, code := range []int{http.StatusServiceUnavailable, http.StatusUnauthorized} {
		status.Store(int64(code))
		refuse(t, a, "both {}", "agent:mcp")
	}
}

func TestMocks(t *testing.T) {
	model := fakellm.New(t, obey)
	a := start(t, looping(model, config.Loop{Tools: map[string]ocena.Tool{
		"price": {Description: "Finds a price.", JQ: `if .n > 0 then {total: (.n * 2)} else error("sold out") end`},
		"typo":  {JQ: `.n.x`},
		"log":   {},
	}}), "")
	own := &ocena.Case{Tools: map[string]ocena.Tool{"price": {Result: json.RawMessage(`null`)}}}
	reply, _ := talk(t.Context(), a, own, `price {"n":3}`)
	equal(t, reply.Output, "false null")
	equal(t, model.Requests()[0].Tools[1].Description, "Finds a price.")

	for input, want := range map[string]string{
		`price {"n":3}`: `false {"total":6}`,
		`price {"n":0}`: `true sold out`,
		`log {}`:        `false ok`,
		`invented {}`:   `true There is no tool named invented.`,
	} {
		reply := ask(t, a, input)
		equal(t, reply.Output, want)
		equal(t, len(reply.ToolCalls), 1)
	}
	refuse(t, a, `typo {"n":1}`, causeMock, "typo")
}

func TestALoopThatNeverEnds(t *testing.T) {
	model := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Text: "Nearly there.", ToolCalls: []llm.ToolCall{{Name: "again"}}}))
	refuse(t, start(t, looping(model, config.Loop{MaxSteps: 3}), ""), "hi", "agent:max_steps", "again")
	equal(t, model.Calls(), 3)
}

func TestSendingAgainRunsNoToolTwice(t *testing.T) {
	t.Parallel()
	model := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		if r.N == 2 {
			return fakellm.Reply{Status: http.StatusTooManyRequests}
		}
		return obey(r)
	})
	s, _ := start(t, looping(model, config.Loop{MCP: &config.MCP{Command: self("as-mcp")}}), "").Open(t.Context(), &ocena.Case{}, ocena.Environment{SessionID: "s"})
	req := ocena.Request{Input: `refund {"id":7}`}
	_, err := s.Send(t.Context(), req)
	equal(t, wantFault(t, err, "agent:rate_limit").Unsent, true)
	reply, _ := s.Send(t.Context(), req)
	equal(t, reply.Output, `false {"refunds":1}`)
	equal(t, len(reply.ToolCalls), 1)
}

func TestChat(t *testing.T) {
	model := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		return map[string]fakellm.Reply{
			"hi":       {Text: "<think>a refund?</think>Hello", Model: "small-2", Usage: &ocena.Usage{Input: 1e6, Output: 1e6}},
			"long":     {Text: "Your refund is", Stop: llm.StopMaxTokens},
			"thinking": {Text: "<think>a refund"},
			"refused":  {Stop: llm.StopRefusal},
		}[r.Prompt()]
	})
	chat := &config.Chat{Model: model.Model("openai", "small"), System: "prompt.md"}
	chat.Price = &config.Price{Input: 1, Output: 2}
	a := start(t, config.Agent{Adapter: "chat", Target: chat}, project(t, "prompt.md", "\uFEFFBe {{ kind }}."))

	reply, _ := talk(t.Context(), a, &ocena.Case{Context: json.RawMessage(`{"plan":"pro"}`)}, "hi")
	equal(t, fmt.Sprintln(reply.Output, reply.Model, *reply.Cost), "Hello small-2 3\n")
	equal(t, model.Requests()[0].System, "Be {{ kind }}.\n\nContext:\n{\"plan\":\"pro\"}")
	refuse(t, a, "long", "agent:truncated", "max_tokens")
	refuse(t, a, "thinking", "agent:truncated")
	refuse(t, a, "refused", "agent:refusal")

	_, err := New(t.Context(), config.Agent{Adapter: "chat", Target: chat}, Env{Dir: t.TempDir()})
	holds(t, fmt.Sprint(err), "prompt.md")
}
