//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ocena/internal/parts/llm"
	"ocena/internal/testenv/fakellm"
	"ocena/internal/testenv/pgtest"
)

// everyRole plays a judge, a user, and an agent that looks an order up.
func everyRole(r fakellm.Request) fakellm.Reply {
	switch last := r.Messages[len(r.Messages)-1]; {
	case strings.Contains(string(r.Schema), "verdict") && strings.Contains(r.Prompt(), "rude"):
		return fakellm.Fail("it is rude")
	case strings.Contains(string(r.Schema), "verdict"):
		return fakellm.Pass()
	case r.Tools != nil && last.ToolResults == nil:
		return fakellm.Reply{Thinking: "hm", ToolCalls: []llm.ToolCall{{Name: "get_order", Arguments: json.RawMessage(`{"id":7}`)}}}
	}
	return fakellm.Reply{Text: "It has shipped."}
}

func TestARunOnEachProvider(t *testing.T) {
	t.Parallel()
	const secret = "made-up-gateway-secret"
	for model, path := range map[string]string{
		"provider: openai, model: gpt-6-luna, api: responses":                             "/responses",
		"provider: azure, model: gpt-6-luna, api: responses":                              "/openai/responses?api-version=",
		"provider: foundry, model: claude-sonnet-5-5":                                     "/anthropic/v1/messages",
		"provider: vertex, model: claude-sonnet-5-5, project: p":                          "/v1/projects/p/locations/global/",
		"provider: bedrock, model: us.anthropic.claude-sonnet-5-5, region: us-east-1":     "/model/us.anthropic",
		"provider: bedrock, model: us.openai.gpt-6-luna, region: us-east-1, effort: high": "/openai/v1/",
	} {
		m, server := newSolo(t), fakellm.New(t, everyRole)
		// With api_key_env, a cloud's own search for credentials is never started.
		m.env = append(m.env, "MADE_UP_KEY="+fakellm.Key, "GATEWAY="+secret, "CLOUD_ML_REGION=global")
		keys := fmt.Sprintf(`%s, base_url: "%s", api_key_env: MADE_UP_KEY, headers: {X-Gateway-Key: "${GATEWAY}"}`, model, server.URL)
		m.write("evals/ocena.yaml", fmt.Sprintf("agents: {main: {loop: {%s, tools: {get_order: {result: shipped}}}}}\njudges: {strict: {%[1]s}}", keys))
		m.write("evals/cases.jsonl", `{"id": "a", "user": {"goal": "Find order 7.", "max_turns": 1}, "must_call": "get_order", "rubric": "It answers."}`)
		m.start("run --budget 1").exits(0, `\$0\.0`)
		for _, r := range server.Requests() {
			if !strings.HasPrefix(r.URL, path) || r.Header.Get("X-Gateway-Key") != secret {
				t.Errorf("%s: a call went to %s with %v", model, r.URL, r.Header)
			}
		}

		// A new secret changes neither the fingerprint nor the judge's cache.
		m.start("GATEWAY=another-made-up-secret run").exits(0)
		m.wantStored("SELECT count(DISTINCT detail -> 'fingerprint') FROM runs", "1")
		if server.Calls() != 2*(2+1)+1 {
			t.Errorf("%s: %d calls", model, server.Calls())
		}
		for name, text := range m.files() {
			if strings.Contains(text, "made-up-") {
				t.Errorf("%s: %s holds a secret", model, name)
			}
		}

		m.write("evals/cases.jsonl", `{"id": "a", "input": "Where is 7?", "rubric": "It is not rude."}`)
		if strings.Contains(model, "api: responses") {
			m.start("run --batch").exits(1, "it is rude")
			continue
		}
		m.start("run --batch").exits(2, "run without --batch")
		if server.Calls() != 7 {
			t.Errorf("%s: a call was made before --batch was refused", model)
		}
	}
}

func TestAHeaderMayPickTheModel(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	server := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		if r.Schema != nil && r.Header.Get("X-Route") == "the-harsh-judge" {
			return fakellm.Fail("it is curt")
		}
		return everyRole(r)
	})
	const model = `{model: m, base_url: "%s", headers: {X-Route: "${%s:-usual}", Authorization: "Bearer ${TOKEN}"}}`
	m.write("evals/ocena.yaml", fmt.Sprintf("agents: {main: {chat: "+model+"}}\njudges: {strict: "+model+"}",
		server.URL, "AGENT_ROUTE", server.URL, "JUDGE_ROUTE"))
	m.write("evals/cases.jsonl", `{"id": "a", "input": "Where is 7?", "rubric": "It answers."}`)
	m.env = append(m.env, "TOKEN="+fakellm.Key)
	m.start("run").exits(0)
	m.start("JUDGE_ROUTE=the-harsh-judge run").exits(1, "it is curt")
	m.start("AGENT_ROUTE=another-agent run").exits(0)
	m.wantStored("SELECT count(DISTINCT detail -> 'fingerprint') FROM runs", "3")
}

func TestAFlaggedPromptSpoilsOnlyItsCase(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	m.serveJudges(func(r fakellm.Request) fakellm.Reply {
		if strings.Contains(r.Prompt(), "ok c0") {
			return fakellm.Reply{Status: http.StatusForbidden, Body: `{"error":{"code":403,"message":"no","metadata":{"reasons":["violence"]}}}`}
		}
		return fakellm.Pass()
	})
	m.cases(3, `"rubric": "It answers."`)
	m.start("run --concurrency 1").exits(3, "judge:rejected", "content filter")
	m.wantStored("SELECT outcome FROM trials ORDER BY case_id", "error\npass\npass")
}

func TestAFullBatchQueueIsResumed(t *testing.T) {
	t.Parallel()
	m, server := newSolo(t), fakellm.New(t, everyRole)
	m.write("evals/ocena.yaml", `judges: {strict: {model: gpt-6-luna, base_url: "`+server.URL+`"}}`)
	m.cases(6, `"rubric": "It answers."`)
	server.LimitQueue(1)
	m.start("run --batch").exits(3, "no room")
	server.LimitQueue(3)
	m.start("run --resume").exits(0)
	if server.Calls() != 6 {
		t.Errorf("%d requests were answered", server.Calls())
	}
}

func TestWorkersThroughPgBouncer(t *testing.T) {
	t.Parallel()
	direct := pgtest.URL(t)
	m := newTeam(t, direct, 4, alwaysOK)
	m.start("OCENA_DB="+pgtest.Bouncer(t, direct, "pool_mode = transaction")+" run").exits(2, "pool_mode = session")
	m.wantCalls(0)

	m.env = append(m.env, "OCENA_DB="+pgtest.Bouncer(t, direct, "pool_mode = session", "default_pool_size = 30"))
	m.start("run").exits(0)
	m.workers(1, "")
	m.start("run --distributed").exits(0)
	m.want("SELECT count(*) FROM trials WHERE outcome = 'pass'", "8")
}
