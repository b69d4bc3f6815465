package provider_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	_ "ocena/internal/parts/llm/cloud"
	"ocena/internal/parts/llm/provider"
	"ocena/internal/testenv/fakellm"
)

// claude is an id for which Bedrock and Vertex speak Anthropic's API.
const claude = "claude-anthropic.m"

var hello = llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}

// eachProvider gives a test each provider, and the Responses API as one more.
func eachProvider(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range []string{"anthropic", "openai", "responses", "bedrock", "vertex", "foundry", "azure"} {
		t.Run(name, func(t *testing.T) { test(t, name) })
	}
}

func complete(t *testing.T, m config.Model, req llm.Request) (llm.Response, error) {
	t.Helper()
	client, err := provider.New(m)
	if err != nil {
		t.Fatal(err)
	}
	return client.Complete(t.Context(), req)
}

func mustComplete(t *testing.T, m config.Model, req llm.Request) llm.Response {
	t.Helper()
	resp, err := complete(t, m, req)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func TestRequestAndReplyArriveWhole(t *testing.T) {
	eachProvider(t, func(t *testing.T, name string) {
		usage := ocena.Usage{Input: 100, CacheRead: 900, CacheWrite: 50, Output: 7, Reasoning: 30}
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Text: "hi", Thinking: "hm", Model: "m-20270101", Usage: &usage}))
		req := llm.Request{
			System:    "be brief",
			Messages:  []llm.Message{{Role: llm.User, Text: "parse {\"a\":\"b\\\"c\"}\n{{ x }}"}, {Role: llm.Assistant, Text: "ok"}, {Role: llm.User, Text: "żółć"}},
			Schema:    json.RawMessage(`{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"string"}}}`),
			Tools:     []llm.Tool{{Name: "look", Description: "Looks.", Parameters: json.RawMessage(`{"type":"object","required":["id"]}`)}},
			MaxTokens: 64_000,
		}
		resp := mustComplete(t, server.Model(name, claude), req)
		if diff := cmp.Diff(req, server.Requests()[0].Request); diff != "" {
			t.Errorf("the server read another request:\n%s", diff)
		}
		if resp.Text != "hi" || resp.Stop != llm.StopEnd || resp.Model != "m-20270101" || resp.Usage != usage || resp.Latency <= 0 {
			t.Errorf("got %+v", resp)
		}
	})
}

func TestToolLoopRoundTrips(t *testing.T) {
	eachProvider(t, func(t *testing.T, name string) {
		calls := []llm.ToolCall{{ID: "a", Name: "look", Arguments: json.RawMessage(`{"id":12345678901234567890}`)}, {ID: "b", Name: "ping", Arguments: json.RawMessage(`{}`)}}
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Thinking: "I should look", Text: "One moment.", ToolCalls: calls}, fakellm.Reply{Text: "done"}))
		req := llm.Request{Messages: hello.Messages, Tools: []llm.Tool{{Name: "ping"}}}
		first := mustComplete(t, server.Model(name, claude), req)
		if first.Stop != llm.StopTools || !cmp.Equal(first.ToolCalls, calls) {
			t.Fatalf("got %+v", first)
		}
		results := llm.Message{Role: llm.User, ToolResults: []llm.ToolResult{{CallID: "a", Content: "found"}, {CallID: "b"}}}
		req.Messages = append(req.Messages, first.Message, results)
		mustComplete(t, server.Model(name, claude), req)

		sent := server.Requests()[1]
		want := []llm.Message{hello.Messages[0], {Role: llm.Assistant, Text: "One moment.", ToolCalls: calls}, results}
		if diff := cmp.Diff(want, sent.Messages); diff != "" {
			t.Error(diff)
		}
		if !strings.Contains(string(sent.Tools[0].Parameters), `"object"`) {
			t.Errorf("a tool without parameters was declared as %s", sent.Tools[0].Parameters)
		}
		const thinking = `[{"signature":"signed","thinking":"I should look","type":"thinking"},`
		if name == "responses" && !strings.Contains(string(sent.Body), `"encrypted_content":"sealed I should look"`) {
			t.Errorf("the reasoning did not come back: %s", sent.Body)
		}
		if sent.Provider == "anthropic" && !strings.Contains(string(sent.Body), thinking) {
			t.Errorf("the thinking block did not come back first and untouched: %s", sent.Body)
		}
	})
}

func TestStopReasons(t *testing.T) {
	eachProvider(t, func(t *testing.T, name string) {
		for _, stop := range []llm.Stop{llm.StopEnd, llm.StopMaxTokens, llm.StopRefusal, llm.StopContext, llm.StopOther} {
			if name == "responses" && stop == llm.StopContext {
				continue // it refuses the request instead
			}
			server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Stop: stop}))
			if got := mustComplete(t, server.Model(name, claude), hello).Stop; got != stop {
				t.Errorf("got %q, want %q", got, stop)
			}
		}
	})
}

func TestAReplyThatNamesNoStopReasonHasEnded(t *testing.T) {
	eachProvider(t, func(t *testing.T, name string) {
		body := `{"content": [{"type": "text", "text": "hi"}], "choices": [{"message": {"content": "hi"}}],
			"output": [{"type": "message", "content": [{"type": "output_text", "text": "hi"}]}]}`
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Body: body}))
		if got := mustComplete(t, server.Model(name, claude), hello); got.Stop != llm.StopEnd || got.Text != "hi" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestEnvironmentNeverReachesAServer(t *testing.T) {
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID",
		"AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_RESOURCE", "AZURE_OPENAI_API_KEY"} {
		t.Setenv(name, "from-the-environment")
	}
	other := fakellm.New(t, fakellm.InTurn(fakellm.Reply{}))
	for _, vendor := range []string{"ANTHROPIC", "OPENAI", "ANTHROPIC_BEDROCK"} {
		t.Setenv(vendor+"_CUSTOM_HEADERS", "X-Private: from-the-environment")
		t.Setenv(vendor+"_BASE_URL", other.URL)
	}
	eachProvider(t, func(t *testing.T, name string) {
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{}))
		m := server.Model(name, claude)
		mustComplete(t, m, hello)
		if !m.InCloud() { // whose SDK would look for credentials
			m.APIKey = ""
			mustComplete(t, m, hello)
		}
		keyHeader := map[string]string{"foundry": "X-Api-Key", "azure": "Api-Key"}[name]
		for i, req := range server.Requests() {
			want, header := []string{fakellm.Key, ""}[i], req.Header
			key := header.Get(keyHeader) + strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
			if all, _ := json.Marshal(header); key != want || strings.Contains(string(all), "from-the-environment") {
				t.Errorf("request %d had the headers %s", i, all)
			}
		}
	})
}

func TestFieldsSuitTheServer(t *testing.T) {
	cached := llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "ab", CachePrefixes: []int{1}}}, ExplicitCache: true, MaxTokens: 9}
	tools := llm.Request{Messages: hello.Messages, Tools: []llm.Tool{{Name: "t"}}}
	schema := llm.Request{Messages: hello.Messages, Schema: json.RawMessage(`{"type":"object"}`)}
	for _, test := range []struct {
		provider, model, effort, params string
		req                             llm.Request
		want                            string
	}{
		{provider: "openai", model: "gemma4:26b", req: cached, want: `{"model":"gemma4:26b","max_tokens":9,"messages":[{"role":"user","content":"ab"}]}`},
		{provider: "openai", model: "gpt-oss:20b", effort: "low", req: cached, want: `{"model":"gpt-oss:20b","max_tokens":9,"reasoning_effort":"low","messages":[{"role":"user","content":"ab"}]}`},
		{provider: "openai", model: "gpt-5-mini", req: cached, want: `{"model":"gpt-5-mini","max_completion_tokens":9,"messages":[{"role":"user","content":"ab"}]}`},
		{provider: "openai", model: "gpt-5.6-luna", req: cached, want: `{"model":"gpt-5.6-luna","max_completion_tokens":9,"prompt_cache_options":{"mode":"explicit"},
			"messages":[{"role":"user","content":[{"type":"text","text":"a","prompt_cache_breakpoint":{"mode":"explicit"}},{"type":"text","text":"b"}]}]}`},
		{provider: "openai", model: "gpt-5.6-luna", effort: "none", req: tools, want: `{"model":"gpt-5.6-luna","max_completion_tokens":4096,"reasoning_effort":"none","messages":[{"role":"user","content":"hello"}],
			"tools":[{"type":"function","function":{"name":"t","parameters":{"type":"object","properties":{}}}}]}`},
		{provider: "openai", model: "gpt-6.1-sol", effort: "high", req: tools, want: `{"model":"gpt-6.1-sol","store":false,"max_output_tokens":4096,
			"reasoning":{"effort":"high"},"include":["reasoning.encrypted_content"],"input":[{"role":"user","content":[{"type":"input_text","text":"hello"}]}],
			"tools":[{"type":"function","name":"t","strict":false,"parameters":{"type":"object","properties":{}}}]}`},
		{provider: "responses", model: "gpt-6-luna", req: cached, want: `{"model":"gpt-6-luna","store":false,"max_output_tokens":16,"prompt_cache_options":{"mode":"explicit"},
			"input":[{"role":"user","content":[{"type":"input_text","text":"a","prompt_cache_breakpoint":{"mode":"explicit"}},{"type":"input_text","text":"b"}]}]}`},
		{provider: "responses", model: "gpt-4.1", req: schema, want: `{"model":"gpt-4.1","store":false,"max_output_tokens":4096,
			"text":{"format":{"type":"json_schema","name":"reply","strict":true,"schema":{"type":"object"}}},
			"input":[{"role":"user","content":[{"type":"input_text","text":"hello"}]}]}`},
		{provider: "azure", model: "gpt-6-luna", req: cached, want: `{"model":"gpt-6-luna","max_completion_tokens":9,"messages":[{"role":"user","content":"ab"}]}`},
		{provider: "openai", model: "gpt-35-turbo", req: cached, want: `{"model":"gpt-35-turbo","max_tokens":9,"messages":[{"role":"user","content":"ab"}]}`},
		{provider: "openai", model: "m", req: schema, want: `{"model":"m","max_tokens":4096,"messages":[{"role":"user","content":"hello"}],
			"response_format":{"type":"json_schema","json_schema":{"name":"reply","strict":true,"schema":{"type":"object"}}}}`},
		{provider: "openai", model: "m", params: `{"temperature":0,"response_format":null}`, req: schema, want: `{"model":"m","max_tokens":4096,"temperature":0,"messages":[{"role":"user","content":"hello"}]}`},
		{provider: "anthropic", model: "m", req: cached, want: `{"model":"m","max_tokens":9,
			"messages":[{"role":"user","content":[{"type":"text","text":"a","cache_control":{"type":"ephemeral"}},{"type":"text","text":"b"}]}]}`},
		{provider: "anthropic", model: "m", effort: "high", params: `{"output_config":{"effort":"low"},"thinking":{"type":"disabled"}}`, req: schema, want: `{"model":"m","max_tokens":4096,"thinking":{"type":"disabled"},
			"output_config":{"effort":"low","format":{"type":"json_schema","schema":{"type":"object"}}},"messages":[{"role":"user","content":[{"type":"text","text":"hello"}]}]}`},
	} {
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{}))
		m := server.Model(test.provider, test.model)
		m.Effort, m.Params = test.effort, json.RawMessage(test.params)
		mustComplete(t, m, test.req)
		var got, want any
		_ = json.Unmarshal(server.Requests()[0].Body, &got)
		if err := json.Unmarshal([]byte(test.want), &want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s %s:\n%s", test.provider, test.model, diff)
		}
	}
}

func TestDialectsOfOpenAI(t *testing.T) {
	reply := func(message, usage string) llm.Response {
		body := `{"choices":[{"finish_reason":"stop","message":` + message + `}],"usage":` + usage + `}`
		return mustComplete(t, fakellm.New(t, fakellm.InTurn(fakellm.Reply{Body: body})).Model("openai", "m"), hello)
	}
	for _, message := range []string{
		`{"content":"yes","reasoning":"no"}`, `{"content":"yes","reasoning_content":"no","refusal":null}`,
		`{"content":[{"type":"thinking","text":"no"},{"type":"text","text":"y"},{"type":"text","text":"es"}]}`,
	} {
		if got := reply(message, "null"); got.Text != "yes" || got.Stop != llm.StopEnd || got.Model != "m" || got.Usage.Total() != 0 {
			t.Errorf("%s gave %+v", message, got)
		}
	}
	if got := reply(`{"content":null,"refusal":"I won't"}`, "null"); got.Stop != llm.StopRefusal || got.Refusal != "I won't" {
		t.Errorf("a refusal gave %+v", got)
	}
	for usage, want := range map[string]ocena.Usage{
		`{"prompt_tokens":1000,"completion_tokens":5,"total_tokens":1005,"prompt_tokens_details":{"cached_tokens":900}}`: {Input: 100, CacheRead: 900, Output: 5},
		`{"prompt_tokens":100,"completion_tokens":5,"prompt_tokens_details":{"cached_tokens":900}}`:                      {Input: 100, CacheRead: 900, Output: 5},
		`{"prompt_tokens":900,"completion_tokens":5,"total_tokens":1005,"prompt_tokens_details":{"cached_tokens":100}}`:  {Input: 900, CacheRead: 100, Output: 5},
		`{"prompt_tokens":10,"completion_tokens":5,"total_tokens":215}`:                                                  {Input: 10, Output: 5, Reasoning: 200},
	} {
		if got := reply(`{"content":""}`, usage).Usage; got != want {
			t.Errorf("%s gave %+v, want %+v", usage, got, want)
		}
	}

	got := reply(`{"tool_calls":[{"function":{"name":"a","arguments":{"x":1}},"extra_content":{"google":{"thought_signature":"sig"}}},
		{"function":{"name":"b","arguments":"{broken"}},{"function":{"name":"c","arguments":""}}]}`, "null")
	for i, want := range []string{`{"x":1}`, `"{broken"`, `{}`} {
		if call := got.ToolCalls[i]; string(call.Arguments) != want || call.ID == "" || got.Stop != llm.StopTools {
			t.Errorf("call %d is %+v, stop %s", i, call, got.Stop)
		}
	}
	server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{}))
	mustComplete(t, server.Model("openai", "m"), llm.Request{Messages: []llm.Message{got.Message}})
	if body := string(server.Requests()[0].Body); !strings.Contains(body, `"extra_content":{"google":{"thought_signature":"sig"}}`) {
		t.Errorf("the thought signature was not sent back: %s", body)
	}
}

func TestReasoningGoesBackInAToolLoop(t *testing.T) {
	for _, field := range []string{`"reasoning_content":"I should look"`, `"reasoning_details":[{"type":"reasoning.encrypted","data":"x"}]`} {
		body := `{"choices":[{"message":{` + field + `,"tool_calls":[{"id":"a","function":{"name":"look","arguments":"{}"}}]}}]}`
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{Body: body}))
		first := mustComplete(t, server.Model("openai", "m"), hello)
		mustComplete(t, server.Model("openai", "m"), llm.Request{Messages: []llm.Message{first.Message}})
		if sent := string(server.Requests()[1].Body); !strings.Contains(sent, field) || strings.Count(sent, `"reasoning_`) != 1 {
			t.Errorf("%s came back as %s", field, sent)
		}
	}
}

func TestRepliesOfTheResponsesAPI(t *testing.T) {
	const said = `{"type":"message","content":[{"type":"output_text","text":"yes"}]}`
	for body, want := range map[string]string{
		`{"status":"completed","output":[{"type":"reasoning","id":"rs"},` + said + `,` + said + `]}`:         "end yes\n\nyes",
		`{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"no"}]}]}`: "refusal ",
		`{"status":"in_progress","output":[` + said + `]}`:                                                   "other yes",
		`{"status":"failed","output":[` + said + `]}`:                                                        "other yes",
		`{"status":"failed","error":{"code":"server_error"},"output":[` + said + `]}`:                        llm.CauseUnavailable,
		`{"status":"failed","error":{"code":"rate_limit_exceeded"},"output":[]}`:                             llm.CauseRateLimit,
		`{"status":"failed","error":{"code":"invalid_prompt"},"output":[]}`:                                  llm.CauseRejected,
		`{"status":"completed","output":[` + said + `,{"type":"mcp_call","name":"refund"}]}`:                 llm.CauseMalformed,
		`{"status":"completed","output":[{"type":"message","content":[{"type":"new","text":"a"}]}]}`:         llm.CauseMalformed,
		`{"status":"completed","output":[{"type":"message","content":"yes"}]}`:                               llm.CauseMalformed,
	} {
		resp, err := complete(t, fakellm.New(t, fakellm.InTurn(fakellm.Reply{Body: body})).Model("responses", "m"), hello)
		got := string(resp.Stop) + " " + resp.Text
		if fault, ok := errors.AsType[*ocena.Fault](err); ok {
			got = fault.Cause
		}
		if got != want || strings.Contains(string(resp.Native), "reasoning") {
			t.Errorf("%s gave %q and keeps %s, want %q", body, got, resp.Native, want)
		}
	}
}

func TestAttachmentsAndCachedPrefixesReachEveryProvider(t *testing.T) {
	req := llm.Request{System: "rules", CacheSystem: true, ExplicitCache: true, Messages: []llm.Message{{
		Role: llm.User, Text: "ab", CachePrefixes: []int{1}, Attachments: []ocena.Attachment{
			{Name: "a.png", MediaType: "image/png", Content: ocena.NewContent([]byte("pixels"))},
			{Name: "b.pdf", MediaType: ocena.MediaPDF, Content: ocena.NewContent([]byte("papers"))},
			{Name: "c.txt", MediaType: ocena.MediaText, Content: ocena.NewContent([]byte("words"))},
		},
	}}}
	eachProvider(t, func(t *testing.T, name string) {
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{}))
		model := claude
		if name == "openai" || name == "responses" {
			model = "gpt-6-luna"
		}
		mustComplete(t, server.Model(name, model), req)
		sent := server.Requests()[0]
		for _, want := range []string{"cGl4ZWxz", "image/png", "cGFwZXJz", "application/pdf", "words"} {
			if !strings.Contains(string(sent.Body), want) {
				t.Errorf("no %s in %s", want, sent.Body)
			}
		}
		if cached := sent.CacheSystem && len(sent.Messages[0].CachePrefixes) == 1; cached != (name != "azure") {
			t.Errorf("sent %s", sent.Body)
		}
	})
}

func TestAGatewayGetsItsPathQueryAndHeaders(t *testing.T) {
	const token = "made-up-gateway-token"
	eachProvider(t, func(t *testing.T, name string) {
		server := fakellm.New(t, fakellm.InTurn(fakellm.Reply{}, fakellm.Reply{Status: 401, Text: "bad " + token}))
		m := server.Model(name, claude)
		m.BaseURL = strings.Replace(m.BaseURL, server.URL, server.URL+"/gateway", 1) + "?api-version=2030-01-01"
		m.Headers = map[string]string{"x-gateway-key": token}
		mustComplete(t, m, hello)
		sent := server.Requests()[0]
		if !strings.HasPrefix(sent.URL, "/gateway/") || !strings.HasSuffix(sent.URL, "?api-version=2030-01-01") ||
			sent.Header.Get("X-Gateway-Key") != token {
			t.Errorf("got %s with %v", sent.URL, sent.Header)
		}
		if fault := faultOf(t, m); strings.Contains(fault.Message+fault.Detail, token) {
			t.Errorf("got %#v", fault)
		}
	})
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, m := range map[string]config.Model{
		"provider":     {Provider: "ollama", Model: "m"},
		"base_url":     {Provider: "openai", Model: "m", BaseURL: "localhost:11434"},
		"https://":     {Provider: "azure", Model: "m", BaseURL: "http://azure.invalid", APIKey: "k"},
		"a line break": {Provider: "anthropic", Model: "m", APIKey: "made-up\nkey"},
	} {
		if client, err := provider.New(m); client != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
