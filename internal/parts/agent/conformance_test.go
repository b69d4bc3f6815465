package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/testenv"
	"ocena/internal/testenv/fakellm"
)

// subject is an adapter in front of an agent that acts on its input as act does.
type subject struct {
	config func(t *testing.T) config.Agent
	// failure is the cause when the agent's own code fails.
	failure string
	// conversations is how many are held at once; 200 unless each costs a process.
	conversations int
}

func function(program string, cfg config.Agent) func(*testing.T) config.Agent {
	return func(t *testing.T) config.Agent {
		testenv.Program(t, program)
		return cfg
	}
}

var subjects = map[string]subject{
	"url":          {config: func(t *testing.T) config.Agent { return urlAt(serve(t, serveActs)) }, failure: "agent:http_500"},
	"url streamed": {config: func(t *testing.T) config.Agent { return urlAt(serve(t, serveActs) + "/sse") }, failure: "agent:http_500"},
	"command": {func(*testing.T) config.Agent {
		return config.Agent{Adapter: "command", Target: config.Command(self("as-command"))}
	}, "agent:exit", 2},
	"python":        {function("python3", pythonAt("testdata/agent.py:answer")), causeException, 8},
	"python async":  {function("python3", pythonAt("testdata/agent.py:answer_async")), causeException, 8},
	"node":          {function("node", nodeAt("testdata/agent.mjs:answer")), causeException, 8},
	"python shared": {config: function("python3", sharing(pythonAt("testdata/agent.py:answer"))), failure: causeException},
	"node shared":   {config: function("node", sharing(nodeAt("testdata/agent.mjs:answer"))), failure: causeException},
	"chat": {func(t *testing.T) config.Agent {
		return config.Agent{Adapter: "chat", Target: &config.Chat{Model: fakellm.New(t, actAsModel).Model("openai", "small")}}
	}, "agent:unavailable", 20},
	"loop": {func(t *testing.T) config.Agent {
		chat := config.Chat{Model: fakellm.New(t, actAsModel).Model("anthropic", "small")}
		return config.Agent{Adapter: "loop", Target: &config.Loop{Chat: chat, Tools: map[string]ocena.Tool{"lookup": {Result: json.RawMessage(`"found"`)}}}}
	}, "agent:unavailable", 20},
}

func actAsModel(r fakellm.Request) fakellm.Reply {
	lookup := []llm.ToolCall{{Name: "lookup", Arguments: json.RawMessage(`{"id": 7}`)}}
	switch input := r.Prompt(); {
	case len(r.Messages[len(r.Messages)-1].ToolResults) > 0:
		return fakellm.Reply{Text: "done", Usage: &ocena.Usage{Input: 6, Output: 1}}
	case input == "tools" && len(r.Tools) > 0:
		return fakellm.Reply{ToolCalls: lookup, Usage: &ocena.Usage{Input: 4, Output: 1}}
	case input == "tools":
		return fakellm.Reply{Text: "done", ToolCalls: lookup, Usage: &ocena.Usage{Input: 10, Output: 2}}
	case input == "null":
		return fakellm.Reply{}
	case input == "malformed", input == "deep", input == "huge":
		body, _ := act(strings.NewReader(`{"input": "` + input + `"}`))
		return fakellm.Reply{Body: body}
	case input == "fail":
		return fakellm.Reply{Status: http.StatusInternalServerError, Text: "no such order"}
	case input == "hang":
		return fakellm.Reply{Hang: true}
	case input == "which code?":
		return fakellm.Reply{Text: strings.TrimPrefix(r.Messages[0].Text, "my code is ")}
	default:
		return fakellm.Reply{Text: input}
	}
}

func TestConformance(t *testing.T) {
	for name, s := range subjects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := s.config(t)
			a := start(t, cfg, "")

			t.Run("text arrives unchanged", func(t *testing.T) {
				input := "what is {{ total }} or {# x? parse {\"a\":\"b\\\"c\"}\n<&> $(id) \u2028 \r zażółć 🙂 " + strings.Repeat("long ", 20_000) + "end"
				reply, err := talk(t.Context(), a, &ocena.Case{Context: json.RawMessage("[\n\"\u2028\"]")}, input)
				equal(t, err, nil)
				equal(t, reply.Output, input)
				equal(t, reply.Latency > 0, true)
				equal(t, reply.ToolCalls != nil, cfg.Adapter == "loop") // only a loop knows that there were none
			})
			t.Run("tool calls and usage", func(t *testing.T) {
				reply := ask(t, a, "tools")
				want := `[{"name":"lookup","arguments":{"id":7},"result":"found"}]`
				if cfg.Adapter == "chat" {
					want = `[{"name":"lookup","arguments":{"id":7}}]`
				}
				equal(t, reply.Output, "done")
				equal(t, asJSON(reply.ToolCalls), want)
				equal(t, *reply.Usage, ocena.Usage{Input: 10, Output: 2})
			})
			if cfg.Chat() == nil { // model APIs do not tell empty from null
				t.Run("an empty output is an answer", func(t *testing.T) { equal(t, ask(t, a, "empty").Output, "") })
			}
			t.Run("null output", func(t *testing.T) { refuse(t, a, "null", "agent:no_output") })
			t.Run("malformed", func(t *testing.T) { refuse(t, a, "malformed", "agent:malformed") })
			t.Run("too deep", func(t *testing.T) { refuse(t, a, "deep", "agent:malformed") })
			t.Run("too large", func(t *testing.T) { refuse(t, a, "huge", "agent:too_large", "16 MiB") })
			t.Run("failure", func(t *testing.T) { equal(t, refuse(t, a, "fail", s.failure, "no such order").Unsent, false) })
			t.Run("conversations never cross", func(t *testing.T) {
				var trials sync.WaitGroup
				for code := range cmp.Or(s.conversations, 200) {
					trials.Go(func() {
						for range 3 {
							reply, err := talk(t.Context(), a, &ocena.Case{}, fmt.Sprint("my code is ", code), "which code?")
							if err != nil || reply.Output != fmt.Sprint(code) {
								t.Errorf("conversation %d got %q, %v", code, reply.Output, err)
							}
						}
					})
				}
				trials.Wait()
			})
			t.Run("the timeout covers the body", func(t *testing.T) {
				a.timeout = 100 * time.Millisecond
				fault := refuse(t, a, "hang", "agent:timeout", "100ms")
				equal(t, fault.Overload && !fault.Unsent, true)
				a.timeout = time.Minute
				equal(t, ask(t, a, "still there?").Output, "still there?")
			})
			t.Run("cancellation is no fault", func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				time.AfterFunc(50*time.Millisecond, cancel)
				_, err := talk(ctx, a, &ocena.Case{}, "hang")
				equal(t, errors.Is(err, context.Canceled), true)
			})
		})
	}
}
