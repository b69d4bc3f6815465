package traces_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena/internal/parts/traces"
	"ocena/internal/parts/traces/otlp"
	"ocena/internal/testenv"
	"ocena/internal/tools/importer/langfuse"
)

// read returns the traces of a file, or of text if path is "-".
func read(format traces.Format, path, text string) ([]*traces.Trace, error) {
	var ids []string
	records := map[string][]string{}
	err := format.Read(path, strings.NewReader(text), func(id string, record []byte) error {
		if records[id] == nil {
			ids = append(ids, id)
		}
		records[id] = append(records[id], string(record))
		return nil
	})
	var all []*traces.Trace
	for _, id := range ids {
		all = append(all, format.Parse(id, records[id]))
	}
	return all, err
}

// brief is a turn as the tests write it: question, calls and reply, a line each.
func brief(turn traces.Turn) string {
	lines := []string{strings.Join(append(turn.History, turn.Input), " / ")}
	for _, call := range turn.ToolCalls {
		var arguments bytes.Buffer
		_ = json.Compact(&arguments, call.Arguments)
		lines = append(lines, call.Name+arguments.String())
	}
	return strings.Join(append(lines, turn.Output), "\n")
}

// fits compares texts in which "…" stands for a long middle.
func fits(got, want string) bool {
	parts := strings.Split(want, "…")
	got, ok := strings.CutPrefix(got, parts[0])
	for _, part := range parts[1:] {
		var found bool
		_, got, found = strings.Cut(got, part)
		ok = ok && found
	}
	return ok && got == ""
}

func TestModelsOfGuardrailsAndEvaluatorsAreNotTheAgent(t *testing.T) {
	const (
		guard = `{"id":"g","type":"GUARDRAIL"},{"parentObservationId":"g","type":"GENERATION","input":"Is it safe?","output":"SAFE"}`
		own   = `{"type":"GENERATION","input":"Reset it","output":"Hold the button."}`
		judge = `{"id":"e","type":"EVALUATOR"},{"parentObservationId":"e","type":"GENERATION","input":"Rate it","output":"5/5"}`
	)
	for spans, want := range map[string]string{guard + "," + own + "," + judge: "Reset it\nHold the button.", guard: "Is it safe?\nSAFE"} {
		all, err := read(langfuse.Format(), "-", `{"id":"t","observations":[`+spans+`]}`)
		if err != nil {
			t.Fatal(err)
		}
		if got := brief(all[0].Read()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPublicTraces(t *testing.T) {
	for file, want := range map[string][]string{
		"langfuse/claude-agent-2025-12-22.json": {`What's the weather like in Berlin and New York?
mcp__weather__get_weather{"city":"Berlin"}
mcp__weather__get_weather{"city":"New York"}
Great! Here's the current weather…about these destinations?`},
		"langfuse/google-adk-2025-08-28.json": {"hi\nsay_hello{}\nHello Langfuse 👋!"},
		"langfuse/langgraph-python-2025-08-22.json": {`Search the web for 'example' and summarize.
Web-Search{"query":"example"}
The search for "example" primarily…might look or function.`},
		"langfuse/microsoft-agent-2025-12-17.json": {`What's the weather in Tokyo?
get_weather{"location":"Tokyo, Japan"}
Current conditions in Tokyo, Japan: stormy, high around 23°C.`},
		"langfuse/openai-agents-2025-09-30.json": {`What's the weather in Tokyo?
get_weather{"city":"Tokyo"}
The weather in Tokyo is currently sunny.…just let me know!`},
		"langfuse/pydantic-ai-with-gemini-2025-12-24.json": {"what is 1+1?\nOutput format:…}\n```\n{\"answer\": \"2\", \"rationale\"…integer 2.\"}"},
		"otlp/rag-earnings-agent.json":                     {"what was meta's revenue in Q4 2023\nMeta Platforms Inc.'s revenue in Q4 2023 was $40.1 billion."},
		"otlp/smol-deep-research-agent.json": {`what are the AI trends in 2025
web_search{"query":"AI 2025 forecasts from Gartner, IDC, Deloitte, McKinsey"}
### 1. Task outcome (short version):…how companies respond.`},
		"langfuse/returns-agent.jsonl": {
			`Hi, I ordered the Merino Runners…refund. - Dana
lookup_order{"order_id":"48213"}
get_return_policy{"category":"footwear"}
issue_refund{"order_id":"48213","amount":"98.00"}
Hi Dana, I’ve issued a full refund…just let me know.`,
			`Order #48214 does not fit.…like a refund.
lookup_order{"order_id":"48214"}
escalate_to_human{"reason":"Order 48214 is…refund policy."}
Hi Leo, I’ve escalated…please share.`,
			`The unused Everyday Tote…Please refund it.
lookup_order{"order_id":"48215"}
get_return_policy{"category":"tote"}
issue_refund{"order_id":"48215","amount":"48.00"}
Hi Maya,…shopping with us.`,
			`The shell on my Aluminum…$280 purchase.
lookup_order{"order_id":"48216"}
get_return_policy{"category":"luggage"}
issue_refund{"order_id":"48216","amount":"280"}
Hi Sam,…just reply here.`,
			`Please refund order #99999.…I expected.
lookup_order{"order_id":"99999"}
get_return_policy{"category":"merchandise"}
escalate_to_human{"reason":"Unable to locate…eligibility."}
Hi Priya,…steps and updates.`,
			`Order #48217 has not arrived.…a replacement.
lookup_order{"order_id":"48217"}
check_shipping{"tracking_no":"TRACK-48217"}
get_return_policy{"category":"accessories"}
create_replacement{"order_id":"48217"}
Hi Chris,…just let me know.`,
			`The zipper broke…today, please.
lookup_order{"order_id":"48218"}
get_return_policy{"category":"Clothing"}
issue_refund{"order_id":"48218","amount":120}
Hi Morgan,…just let me know.`,
			`Please refund order #48219…on my card.
lookup_order{"order_id":"48219"}
escalate_to_human{"reason":"Refund already…customer update."}
Hi Alex,…while we investigate.`,
			`Order #48220 arrived…the inconvenience.
lookup_order{"order_id":"48220"}
get_return_policy{"category":"apparel"}
issue_refund{"order_id":"48220","amount":80}
Hi Jamie,…set that up.`,
			`I think my order is #48228…want a refund.
lookup_order{"order_id":"48228"}
get_return_policy{"category":"footwear"}
lookup_order{"email":"riley@example.test"}
get_return_policy{"category":"footwear"}
issue_refund{"order_id":"48222","amount":"98.00"}
Hi Riley,…I can arrange one.`,
		},
	} {
		t.Run(file, func(t *testing.T) {
			format := langfuse.Format()
			if strings.HasPrefix(file, "otlp") {
				format = otlp.Format()
			}
			all, err := read(format, testenv.Shared(t, "traces/"+file), "")
			if err != nil || len(all) != len(want) {
				t.Fatalf("%d traces, %v", len(all), err)
			}
			for i, trace := range all {
				if got := brief(trace.Read()); !fits(got, want[i]) {
					t.Errorf("got\n%s\nwant\n%s", got, want[i])
				}
			}
		})
	}
}

// spans writes one trace as OTLP. Each line is "ID PARENT NAME|ATTRIBUTES[|EVENTS]",
// in order of start; a span ends after those below it.
func spans(lines string) string {
	var all []string
	for i, line := range strings.Split(strings.TrimSpace(lines), "\n") {
		parts := append(strings.Split(strings.TrimSpace(line), "|"), "[]")
		head := strings.SplitN(parts[0], " ", 3)
		end := 100 + i
		if strings.Contains(lines, " "+head[0]+" ") {
			end = 1000 - i
		}
		all = append(all, fmt.Sprintf(`{"traceId":"AB","spanId":%q,"parentSpanId":%q,"name":%q,"startTimeUnixNano":"%d","endTimeUnixNano":%d,"attributes":%s,"events":%s}`,
			head[0], head[1], head[2], i+1, end, parts[1], parts[2]))
	}
	return `{"resourceSpans":[{"scopeSpans":[{"spans":[` + strings.Join(all, ",") + `]}]}]}`
}

const weather = "Weather in Oslo?\nweather{\"city\":\"Oslo\"}\nIt rains."

// frameworks are written after each one's conventions. Unless it says otherwise, each is read as weather.
var frameworks = map[string]struct{ spans, want string }{
	"GenAI, with the messages in an event": {spans: `
		s1 0 POST /chat|{"http.route":"/chat"}
		s2 s1 chat m|{"gen_ai.operation.name":"chat"}|[{"name":"gen_ai.client.inference.operation.details","attributes":{"gen_ai.input.messages":[{"role":"user","parts":[{"type":"text","content":"Weather in Oslo?"}]}],"gen_ai.output.messages":[{"role":"assistant","parts":[{"type":"tool_call","id":"c1","name":"weather","arguments":{"city":"Oslo"}}]}]}}]
		s3 s1 execute_tool weather|{"gen_ai.operation.name":"execute_tool","gen_ai.tool.call.id":"c1"}
		s4 s3 tools/call weather|{"mcp.method.name":"tools/call"}
		s5 s1 chat m|{"gen_ai.operation.name":"chat","gen_ai.output.messages":"[{\"role\":\"assistant\",\"parts\":[{\"type\":\"reasoning\",\"content\":\"Hm.\"},{\"type\":\"text\",\"content\":\"It rains.\"}]}]"}`},
	"GenAI, an event for each message": {spans: `
		s1 0 chat m|{"gen_ai.request.model":"m"}|[{"name":"gen_ai.system.message","attributes":{"content":"Be brief."}},{"name":"gen_ai.user.message","attributes":{"content":"[{\"text\":\"Weather in Oslo?\"}]"}},{"name":"gen_ai.choice","attributes":{"message":"[{\"toolUse\":{\"toolUseId\":\"c1\",\"name\":\"weather\",\"input\":{\"city\":\"Oslo\"}}}]"}}]
		s2 0 chat m|{"gen_ai.request.model":"m"}|[{"name":"gen_ai.choice","attributes":{"index":0,"message":{"content":"It rains."}}}]`},
	"Semantic Kernel": {spans: `
		s1 0 chat.completions m|{"gen_ai.operation.name":"chat.completions"}|[{"name":"gen_ai.content.prompt","attributes":{"gen_ai.prompt":"[{\"role\":\"user\",\"content\":\"Weather in Oslo?\"}]"}},{"name":"gen_ai.choice","attributes":{"gen_ai.event.content":"{\"message\":{\"role\":\"Assistant\",\"tool_calls\":[{\"id\":\"c1\",\"function\":{\"name\":\"Sky-weather\",\"arguments\":\"{\\\"city\\\":\\\"Oslo\\\"}\"}}]}}"}}]
		s2 0 execute_tool Sky.weather|{}
		s3 0 chat.completions m|{"gen_ai.operation.name":"chat.completions"}|[{"name":"gen_ai.content.completion","attributes":{"gen_ai.completion":"[{'role': 'assistant', 'content': 'It rains.', 'refusal': None}]"}}]`,
		want: strings.Replace(weather, "\nweather", "\nSky-weather", 1)},
	"OpenLLMetry": {spans: `
		s1 0 ask.workflow|{"traceloop.span.kind":"workflow","traceloop.entity.input":"{\"args\":[\"u1\",\"Weather in Oslo?\"],\"kwargs\":{}}"}
		s2 s1 openai.chat|{"llm.request.type":"chat","gen_ai.prompt.0.role":"user","gen_ai.prompt.0.content":"Answer: Weather in Oslo?","gen_ai.completion.0.role":"assistant","gen_ai.completion.0.tool_calls.0.name":"weather","gen_ai.completion.0.tool_calls.0.arguments":"{\"city\":\"Oslo\"}"}
		s3 s1 weather.tool|{"traceloop.span.kind":"tool","traceloop.entity.input":"{\"args\":[],\"kwargs\":{\"city\":\"Oslo\"}}"}
		s4 s1 openai.chat|{"llm.request.type":"chat","gen_ai.completion.0.content":"It rains."}`},
	"Vercel AI SDK": {spans: `
		s1 0 ai.generateText|{"ai.operationId":"ai.generateText","ai.prompt":"{\"system\":\"Be brief.\",\"prompt\":\"Weather in Oslo?\"}","ai.response.text":"It rains."}
		s2 s1 ai.generateText.doGenerate|{"ai.operationId":"ai.generateText.doGenerate","ai.response.toolCalls":"[{\"toolCallId\":\"c1\",\"toolName\":\"weather\",\"input\":\"{\\\"city\\\":\\\"Oslo\\\"}\"}]"}
		s3 s1 ai.toolCall|{"ai.operationId":"ai.toolCall","ai.toolCall.name":"weather","ai.toolCall.id":"c1","ai.toolCall.args":"{\"city\":\"Oslo\"}"}`},
	"LangChain's serialised messages": {spans: `
		s1 0 LangGraph|{"input.value":"{\"messages\":[[\"user\",\"Weather in Oslo?\"]]}","output.value":{"messages":[{"lc":1,"type":"constructor","id":["langchain","HumanMessage"],"kwargs":{"content":"Weather in Oslo?"}},{"lc":1,"type":"constructor","id":["langchain","AIMessage"],"kwargs":{"content":[{"type":"tool_use","id":"c1","name":"weather","input":{"city":"Oslo"}}],"tool_calls":[{"name":"weather","args":{"city":"Oslo"},"id":"c1","type":"tool_call"}]}},{"type":"tool","data":{"content":"rain","tool_call_id":"c1"}},{"type":"ai","data":{"content":"It rains."}}]}}
		s2 s1 route|{"input.value":"x","output.value":"end"}`},
	"CrewAI": {spans: `
		s1 0 Crew.kickoff|{"openinference.span.kind":"CHAIN","input.value":"{\"topic\":\"Oslo\"}","output.value":"{\"raw\":\"It rains.\",\"tasks_output\":[]}"}
		s2 s1 completion|{"openinference.span.kind":"LLM","llm.input_messages.0.message.role":"user","llm.input_messages.0.message.content":"\nCurrent Task: Weather in Oslo?\n\nThis is the expected criteria for your final answer: short","output.value":"Thought: look\nAction: weather"}
		s3 s1 weather._use|{"openinference.span.kind":"TOOL","input.value":"{'city': 'Oslo'}"}`},
	"LlamaIndex": {spans: `
		s1 0 AgentRunner.chat|{"openinference.span.kind":"AGENT","input.value":"{\"args\":[],\"kwargs\":{\"message\":\"Weather in Oslo?\"}}","output.value":"assistant: It rains."}
		s2 s1 FunctionTool.__call__|{"openinference.span.kind":"TOOL","tool.name":"weather","input.value":"{\"kwargs\":{\"city\":\"Oslo\"}}"}
		s3 s2 FunctionTool.call|{"openinference.span.kind":"TOOL","tool.name":"weather"}`},
	"Pydantic AI, which answers through a tool": {spans: `
		s1 0 agent run|{"pydantic_ai.all_messages":[{"role":"user","parts":[{"type":"text","content":"Weather in Oslo?"}]},{"role":"assistant","parts":[{"type":"tool_call","id":"c1","name":"weather","arguments":{"city":"Oslo"}}]},{"role":"user","parts":[{"type":"tool_call_response","id":"c1","result":"rain"}]},{"role":"assistant","parts":[{"type":"tool_call","id":"c2","name":"final_result","arguments":{"answer":"It rains."}}]}]}
		s2 s1 running tool|{"gen_ai.tool.name":"weather","gen_ai.tool.call.id":"c1","tool_arguments":"{\"city\":\"Oslo\"}"}`},
	"Google ADK": {spans: `
		s1 0 call_llm|{"gen_ai.request.model":"m","gcp.vertex.agent.llm_request":{"contents":[{"role":"user","parts":[{"text":"Weather in Oslo?"}]}]},"gcp.vertex.agent.llm_response":{"content":{"role":"model","parts":[{"functionCall":{"name":"weather","args":{"city":"Oslo"}}}]}}}
		s2 0 execute_tool weather|{"gcp.vertex.agent.llm_request":"{}","gcp.vertex.agent.tool_call_args":"{\"city\":\"Oslo\"}"}
		s3 0 execute_tool (merged)|{"gen_ai.tool.name":"(merged tools)"}
		s4 0 call_llm|{"gen_ai.request.model":"m","gcp.vertex.agent.llm_response":{"content":{"role":"model","parts":[{"text":"Hm.","thought":true},{"text":"It rains."}]}}}`},
	"a guardrail, a query and a model inside a tool say nothing to the user": {spans: `
		s1 0 request|{}
		s2 s1 guard|{"openinference.span.kind":"GUARDRAIL","input.value":"Is this safe?","output.value":"safe"}
		s3 s1 load|{"input.value":"SELECT 1","output.value":"1 row"}
		s4 s1 llm|{"llm.model_name":"m","input.value":"Weather in Oslo?","output.value":"Thought: easy\nFinal Answer: It rains."}
		s5 s1 weather|{"tool.name":"weather","input.value":"{\"city\":\"Oslo\"}"}
		s6 s5 llm|{"llm.model_name":"m","input.value":"Sum this up","output.value":"Rain"}`},
	"a model call in two spans": {spans: `
		s1 0 outer|{"llm.model_name":"m","input.value":"Pay","output.value":{"choices":[{"message":{"tool_calls":[{"function":{"name":"pay","arguments":"{}"}}]}}]}}
		s2 s1 inner|{"llm.model_name":"m","output.value":{"choices":[{"message":{"tool_calls":[{"function":{"name":"pay","arguments":"{}"}}]}}]}}`,
		want: "Pay\npay{}\n"},
	"a call made twice under one short id": {spans: `
		s1 0 llm|{"llm.model_name":"m","input.value":"Pay","output.value":{"tool_calls":[{"id":"call_0","name":"pay","args":{}}]}}
		s2 0 execute_tool pay|{}
		s3 0 llm|{"llm.model_name":"m","output.value":{"tool_calls":[{"id":"call_0","name":"pay","args":{}}]}}
		s4 0 execute_tool pay|{}
		s5 0 execute_tool pay|{"input.value":"{\"again\":true}"}`,
		want: "Pay\npay{}\npay{}\npay{\"again\":true}\n"},
	"a tool that is tried again inside its span": {spans: `
		s1 0 execute_tool pay|{}
		s2 s1 attempt|{}
		s3 s2 tools/call pay|{"mcp.method.name":"tools/call"}
		s4 s1 attempt|{}
		s5 s4 tools/call pay|{"mcp.method.name":"tools/call"}`,
		want: "\npay\npay\n"},
	"earlier turns and their calls are history": {spans: `
		s1 0 llm|{"llm.model_name":"m","input.value":{"messages":[{"role":"user","content":"Refund 7"},{"role":"assistant","content":"Sure?","tool_calls":[{"name":"look"}]},{"role":"user","content":"Yes"}]},"output.value":"Done."}`,
		want: "Refund 7 / Yes\nDone."},
	"hidden values": {spans: `s1 0 llm|{"llm.model_name":"m","input.value":"__REDACTED__","output.value":"__REDACTED__"}`, want: "\n"},
	"parents in a circle": {spans: `
		s1 s2 a|{"input.value":"Hi","output.value":"Hello"}
		s2 s1 b|{}`, want: "Hi\nHello"},
}

func TestFrameworks(t *testing.T) {
	for name, tt := range frameworks {
		all, err := read(otlp.Format(), "-", spans(tt.spans))
		if err != nil || len(all) != 1 {
			t.Fatalf("%s: %d traces, %v", name, len(all), err)
		}
		if tt.want == "" {
			tt.want = weather
		}
		if diff := cmp.Diff(tt.want, brief(all[0].Read())); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestScoresAreReadByTheirNames(t *testing.T) {
	all, _ := read(langfuse.Format(), "-", `{"id":"t","scores":[{"name":"toxicity","value":0},{"name":"hallucination","value":0.9},
		{"name":"correct","value":false},{"name":"helpful","value":1},{"name":"stars","value":2},{"name":"cost","value":0.01},
		{"name":"feedback","value":0,"stringValue":"positive"},{"name":"verdict","value":3,"stringValue":"Bad"}]}`)
	if diff := cmp.Diff([]string{"hallucination 0.9", "correct false", "stars 2", "verdict Bad"}, all[0].Read().LowScores); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	for _, tt := range frameworks {
		f.Add(spans(tt.spans))
	}
	f.Add(`{"trace":{"id":"t","input":"{'a': (1, None)}"},"observations":[{"type":"TOOL","name":"x","input":"[","startTime":"1"}]}`)
	f.Add("id,input,output\nt,\"{\"\"q\"\":1}\",b\n")
	f.Add("\n\x1c\x12\x1a\x12\x18\n\x100123456789abcdef*\x04chat")
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []traces.Format{langfuse.Format(), otlp.Format()} {
			all, _ := read(format, "-", text)
			for _, trace := range all {
				if _, err := json.Marshal(trace.Read()); err != nil || !json.Valid([]byte(trace.Document())) {
					t.Fatalf("%v: %s", err, trace.Document())
				}
			}
		}
	})
}
