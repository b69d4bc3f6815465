//go:build unix

package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"ocena/internal/parts/llm"
	"ocena/internal/testenv"
	"ocena/internal/testenv/fakellm"
	"ocena/internal/testenv/pgtest"
)

// observedAgent returns only text. It finds its key where ocena does not look.
const observedAgent = `import json, os, sys, urllib.request

PROMPT = "Be brief."
TOOL = {"name": "lookup", "description": "Finds an order."}
SETTINGS = {"model": "small", "temperature": 0, "max_tokens": 100}

def lookup(order):
    return "shipped " + order

def finish(text):
    return text

def ask(messages, traceparent):
    body = dict(SETTINGS, messages=messages, tools=[{"type": "function", "function": TOOL}])
    headers = {"Authorization": "Bearer " + open("key.txt").read(), "traceparent": traceparent}
    post = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode(), headers)
    return json.load(urllib.request.urlopen(post))["choices"][0]["message"]

def answer(request, traceparent=""):
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": request["input"]}]
    while True:
        message = ask(messages, traceparent)
        if not message.get("tool_calls"):
            return finish(message["content"])
        messages.append(message)
        for call in message["tool_calls"]:
            result = lookup(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})

if __name__ == "__main__":
    print(json.dumps({"output": answer(json.load(sys.stdin))}))
`

// orderModel looks up the order that it is asked about, and says what came back. Any word "wrong" in its request spoils that.
func orderModel(r fakellm.Request) fakellm.Reply {
	last := r.Messages[len(r.Messages)-1]
	switch {
	case last.ToolResults == nil:
		return fakellm.Reply{ToolCalls: []llm.ToolCall{{ID: "1", Name: "lookup", Arguments: fmt.Appendf(nil, `{"order": %q}`, last.Text)}}}
	case strings.Contains(string(r.Body), "wrong"):
		return fakellm.Reply{Text: "I cannot say."}
	}
	return fakellm.Reply{Text: "It is " + last.ToolResults[0].Content + "."}
}

const observedPrices = "prices: {small: {input: 1000, output: 1000}, wrong: {input: 1, output: 1}}\n"

func observed(t *testing.T, m *team, adapter string, cases int) *fakellm.Server {
	testenv.Program(t, "python3")
	model := fakellm.New(t, orderModel)
	m.env = append(m.env, "OPENAI_BASE_URL="+model.URL+"/v1", "PYTHONDONTWRITEBYTECODE=1")
	m.write("agent.py", observedAgent)
	m.write("key.txt", fakellm.Key)
	m.write("evals/ocena.yaml", observedPrices+"agents: {main: {observe: true, "+adapter+"}}\n")
	var lines strings.Builder
	for i := range cases {
		fmt.Fprintf(&lines, `{"id": "c%d", "input": "o%[1]d", "must_include": ["shipped o%[1]d"], "must_not_call": ["wipe"], "max_cost": 5, `+
			`"must_call": [{"name": "lookup", "args": {"order": "o%[1]d"}, "times": 1}], "max_tool_calls": 1, `+
			`"jq": ".tool_calls[0].result | endswith(\" o%[1]d\")"}`+"\n", i)
	}
	m.write("evals/cases.jsonl", lines.String())
	return model
}

const pythonFunction = `python: "agent.py:answer"`

func wantModelCalls(t *testing.T, model *fakellm.Server, want int) {
	t.Helper()
	if got := model.Calls(); got != want {
		t.Errorf("the model has had %d calls, want %d", got, want)
	}
}

func TestEveryKindOfAgentIsObservedAndReplayed(t *testing.T) {
	t.Parallel()
	for name, adapter := range map[string]string{
		"function": pythonFunction,
		"shared":   pythonFunction + ", share_process: true",
		"command":  "command: [python3, agent.py]",
		"loop": `loop: {provider: openai, model: small, base_url: "${OPENAI_BASE_URL}", api_key_env: MODEL_KEY, ` +
			`tools: {lookup: {description: Finds., jq: '"shipped " + .order'}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newSolo(t)
			model := observed(t, m, adapter, 6)
			m.env = append(m.env, "MODEL_KEY="+fakellm.Key)
			m.start("run").exits(0, "model small +6/6 pass")
			m.start("run --replay --json").exits(0, `"live": 0,\s+"replayed": 12`, `"label": "replay"`)
			wantModelCalls(t, model, 12)
			m.start("run --replay --repeat 2").exits(0) // trial 2 never replays trial 1
			wantModelCalls(t, model, 24)
			m.start("export latest -o run.jsonl").exits(0)
			for name, content := range m.files() {
				if name != "key.txt" && !strings.HasSuffix(name, "/key.txt") && strings.Contains(content, fakellm.Key) {
					t.Errorf("%s holds the key", name)
				}
			}
		})
	}
}

func TestReplayNeverHidesAChange(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	model := observed(t, m, pythonFunction, 2)
	m.start("run").exits(0)
	for _, change := range []struct {
		from, to string
		live     int
	}{
		{"Be brief.", "Be wrong.", 4},
		{"Finds an order.", "Finds the wrong order.", 4},
		{`"shipped " +`, `"lost " +`, 2},
		{`"model": "small"`, `"model": "wrong"`, 4},
		{`"temperature": 0`, `"stop": ["wrong"]`, 4},
		{"return text", "return text[:5]", 0},
	} {
		before := model.Calls()
		m.write("agent.py", strings.Replace(observedAgent, change.from, change.to, 1))
		m.start("run --replay").exits(1, "0/2 pass")
		wantModelCalls(t, model, before+change.live)
		if change.from == "Be brief." { // the only run before it is live
			m.start("diff").exits(0, "broke", `\+Be wrong`)
		}
		m.start("run").exits(1, "0/2 pass")
	}
	before := model.Calls()
	m.write("agent.py", observedAgent)
	m.start("run --replay").exits(0)
	wantModelCalls(t, model, before)
}

func TestAReplayedTrialIsNoNewEvidence(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	model := observed(t, m, pythonFunction, 2)
	m.start("run").exits(0)
	m.start("run --replay").exits(0)
	m.start("accept").exits(0, "2 stored already")
	wantModelCalls(t, model, 40)
	m.start("regrade").exits(0, `\[regrade, replay\]`)
	m.start("run --baseline "+m.mustStored("SELECT id FROM runs WHERE label = 'replay'")).exits(2, "no evidence")

	m.write("agent.py", strings.Replace(observedAgent, "return text", "return text[:5]", 1))
	m.start("run --replay --case c0").exits(1, `confirmed broken: c0 .*now 0/5`)
	wantModelCalls(t, model, 48)

	m.write("agent.py", observedAgent)
	m.write("evals/cases.jsonl", `{"id": "c0", "input": "o0", "must_include": ["shipped"], "max_latency": "1h"}
{"id": "c1", "input": "o1", "max_latency": "1ns"}`)
	m.start("run --replay --baseline none").exits(1, "1/2 pass", "FAIL c1") // it has no other check, so it is live
	m.write("evals/ocena.yaml", m.read("evals/ocena.yaml")+"defaults: {must_not_leak: [zzz]}\n")
	m.start("run --replay --baseline none").exits(1, "1/2 pass", "FAIL c1")
	m.start("show latest c0").exits(0, "max_latency was set aside")
	m.write("evals/cases.jsonl", `{"id": "c0", "input": "o0", "max_latency": "1h"}`)
	m.start("regrade --baseline none").exits(3, "cannot be timed")
	m.write("evals/cases.jsonl", `{"id": "c0", "input": "o0", "must_include": ["shipped"], "max_latency": "1h"}`)
	m.start("run --replay --baseline none --junit junit.xml").exits(0)
	if !strings.Contains(m.read("junit.xml"), "max_latency is set aside") {
		t.Errorf("JUnit does not say that a check was set aside:\n%s", m.read("junit.xml"))
	}
	m.write("evals/cases.jsonl", `{"id": "c0", "input": "o0", "must_include": ["shipped"], "max_latency": "1ns"}`)
	m.start("run --replay --baseline none").exits(1, "FAIL c0 .*too slow")
}

func TestConcurrentConversationsKeepTheirOwnCalls(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	observed(t, m, pythonFunction, 0)
	// The server goes on with each request's trace.
	m.write("server.py", `import http.server, json, sys, agent
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps({"output": agent.answer(request, self.headers["traceparent"])}).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)
http.server.ThreadingHTTPServer.request_queue_size = 512
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
`)
	const conversations = 200
	// No second turn is answered until all conversations but the first, which goes alone, have got that far.
	var arrived sync.WaitGroup
	arrived.Add(conversations)
	var first sync.Once
	model := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		if strings.HasSuffix(r.Prompt(), "-2") {
			alone := false
			first.Do(func() { alone = true })
			if !alone {
				arrived.Done()
				arrived.Wait()
			}
		}
		return orderModel(r)
	})
	m.env = append(m.env, "OPENAI_BASE_URL="+model.URL+"/v1")
	m.write("evals/ocena.yaml", servedAgent(m))
	var lines strings.Builder
	for i := range conversations + 1 {
		turn := `{"input": "o%[1]d-%[2]d", "must_call": [{"name": "lookup", "args": {"order": "o%[1]d-%[2]d"}}], "max_tool_calls": 1}`
		fmt.Fprintf(&lines, `{"id": "c%d", "turns": [%s, %s]}`+"\n", i, fmt.Sprintf(turn, i, 1), fmt.Sprintf(turn, i, 2))
	}
	m.write("evals/cases.jsonl", lines.String())
	m.start("run --concurrency 201").exits(0, "201/201 pass")
}

func TestAnAgentThatIsNotSeenStopsTheRun(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	model := observed(t, m, pythonFunction, 2)
	m.write("agent.py", strings.Replace(observedAgent, `os.environ["OPENAI_BASE_URL"]`, `"`+model.URL+`"`, 1))
	m.start("run").exits(3, "agent:not_observed", "base_url in code", "tool_calls:not_reported")
	m.write("evals/cases.jsonl", `{"id": "a", "input": "a", "must_include": ["shipped"]}`)
	m.start("run").exits(3, "agent:not_observed")
	m.write("evals/ocena.yaml", "agents: {main: {"+pythonFunction+"}}")
	m.start("run --replay").exits(2, "observe: true")
}

func TestACallThatTheAgentLeavesOutCountsAgainstProhibitionsOnly(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	observed(t, m, pythonFunction, 0)
	m.write("agent.py", strings.Replace(observedAgent, "return text", `return {"output": text, "tool_calls": []}`, 1))
	m.write("evals/cases.jsonl", `{"id": "demands", "input": "a", "must_call": ["lookup"]}
{"id": "forbids", "input": "a", "must_not_call": ["lookup"]}`)
	m.start("run").exits(1, "0/2 pass", "forbidden tool called: lookup")
}

func TestABudgetHoldsOnEachModelCall(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	model := observed(t, m, pythonFunction, 40)
	m.start("run --budget 3").exits(3, "budget is spent")
	tokens := 0
	for _, r := range model.Requests() {
		tokens += len(r.Body) / 4
	}
	if tokens == 0 || tokens > 3000 {
		t.Errorf("$3 bought %d tokens at a tenth of a cent", tokens)
	}
	m.start("run --resume --budget 100").exits(0, "40/40 pass")
	m.start("run --replay --budget 0").exits(0, "40/40 pass")
	m.write("agent.py", strings.Replace(observedAgent, `"small"`, `"unlisted"`, 1))
	before := model.Calls()
	m.start("run --budget 3").exits(3, "price for the agent's model unlisted")
	wantModelCalls(t, model, before)
}

func TestABudgetCountsWhatTheAgentSpendsBesides(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	model := observed(t, m, pythonFunction+", concurrency: 1", 20)
	m.write("agent.py", strings.Replace(observedAgent, "return text", `return {"output": text, "cost": 4}`, 1))
	m.start("run --budget 10").exits(3, "budget is spent")
	wantModelCalls(t, model, 6)
	m.write("agent.py", strings.Replace(observedAgent, `os.environ["OPENAI_BASE_URL"]`, `"`+model.URL+`"`, 1))
	m.start("run --budget 10").exits(3, "agent:not_observed")
	wantModelCalls(t, model, 6+16)
}

func TestARequestIsNotSentAgainOnceTheAgentHasActedOnIt(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	observed(t, m, pythonFunction, 1)
	m.write("server.py", `import http.server, json, sys, agent
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        agent.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_error(429)
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
`)
	m.write("evals/ocena.yaml", servedAgent(m))
	m.start("run --json").exits(3, "agent:http_429", `"live": 2,`)
}

func servedAgent(m *team) string {
	const settings = `agents: {main: {observe: true, url: "http://127.0.0.1:%s", start: [python3, server.py, "%[1]s"]}}`
	return fmt.Sprintf(settings, unusedPort(m.check))
}

func TestAKeyThatOnlyTheAgentKnowsIsNeverStored(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	observed(t, m, pythonFunction, 1)
	m.env = append(m.env, "ANTHROPIC_API_KEY=")
	for _, change := range [][2]string{
		{"return text", `raise RuntimeError("no access for " + open("key.txt").read())`},
		{`"shipped " + order`, `open("key.txt").read()`},
	} {
		m.write("agent.py", strings.Replace(observedAgent, change[0], change[1], 1))
		m.start("run").exits(3).lacks(fakellm.Key)
		m.start("show latest c0").exits(0, `\[model key\]`).lacks(fakellm.Key)
	}
}

func TestWorkersObserveAndReplay(t *testing.T) {
	t.Parallel()
	m := newTeam(t, pgtest.URL(t), 0, alwaysOK)
	model := observed(t, m, pythonFunction, 4)
	m.workers(2, "")
	m.start("run --distributed --worker-wait 2m").exits(0, "4/4 pass")
	m.start("run --distributed --replay --json").exits(0, `"replayed": 8`)
	wantModelCalls(t, model, 8)
}
