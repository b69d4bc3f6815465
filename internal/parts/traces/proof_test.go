package traces_test

import (
	"errors"
	"strings"
	"testing"

	"ocena/internal/parts/chat"
	"ocena/internal/parts/traces"
	"ocena/internal/parts/traces/otlp"
	"ocena/internal/tools/importer/langfuse"
)

func TestWhatSpansProve(t *testing.T) {
	const (
		root    = "s1 0 invoke_agent|{\"gen_ai.operation.name\":\"invoke_agent\"}\n"
		stopped = `"gen_ai.operation.name":"chat","gen_ai.response.finish_reasons":["stop"]`
		gemini  = ` s1 chat|{` + stopped + `,"gen_ai.provider.name":"gcp.gemini"}` + "\n"
		openAI  = `s2 s1 chat|{` + stopped + `,"gen_ai.provider.name":"openai"`
		spoke   = `s2 s1 chat|{"llm.model_name":"m","output.value":"Done."`
		look    = " s1 execute_tool look|{}\n"
		unknown = "unknown"
	)
	for name, tt := range map[string]struct{ spans, want string }{
		"no model and no tool":             {"s2 s1 GET /orders|{}", unknown},
		"tools alone":                      {"s2" + look, "look"},
		"Gemini without content":           {"s2" + gemini, unknown},
		"Gemini twice":                     {"s2" + gemini + "s3" + gemini, unknown},
		"Gemini with its tool traced":      {"s2" + gemini + "s3" + look + "s4" + gemini, "look"},
		"OpenAI, which says so":            {openAI + "}", ""},
		"Gemini through OpenAI's API":      {openAI + `,"gen_ai.request.model":"gemini-flash"}`, unknown},
		"the Responses API":                {openAI + `,"gen_ai.response.id":"resp_1"}`, unknown},
		"a framework that traces tools":    {`s2 s1 chat|{` + stopped + `,"gcp.vertex.agent.invocation_id":"e"}`, ""},
		"recorded words":                   {spoke + "}", ""},
		"an empty text, which hides calls": {`s2 s1 chat|{` + stopped + `,"gen_ai.completion.0.content":""}`, unknown},
		"messages that were cut short":     {`s2 s1 chat|{` + stopped + `,"gen_ai.output.messages":"[{\"role\":\"assistant\",\"par"}`, unknown},
		"a part of no format":              {`s2 s1 chat|{` + stopped + `,"gen_ai.output.messages":[{"role":"assistant","parts":[{"type":"deed"}]}]}`, unknown},
		"a call in another attribute":      {spoke + `,"app.steps":"[{\"name\":\"wipe\",\"args\":{}}]"}`, unknown},
		"a call in another event":          {spoke + `}|[{"name":"step","attributes":{"did":{"name":"wipe","args":{}}}}]`, unknown},
		"an answer in JSON":                {`s2 s1 chat|{` + stopped + `,"gen_ai.completion.0.content":"{\"name\":\"x\",\"input\":1}"}`, ""},
		"a hosted tool that the messages leave out": {
			`s2 s1 chat|{` + stopped + `,"gen_ai.completion.0.content":"Done.","output.value":{"output":[{"type":"web_search_call","status":"completed"}]}}`, unknown},
		"indented messages, cut short":  {`s2 s1 chat|{` + stopped + `,"gen_ai.output.messages":"[\n {\n \"role\": \"assis"}`, unknown},
		"an object as Python prints it": {`s2 s1 chat|{"llm.model_name":"m","output.value":"content='' tool_calls=[{'name': 'wipe'}]"}`, unknown},
		"a user's role in a model's output": {
			`s2 s1 chat|{` + stopped + `,"gen_ai.output.messages":[{"role":"assistant","tool_calls":["wipe"]},{"role":"user","content":"Go on."},{"role":"assistant","content":"Done."}]}`, "wipe"},
		"a tool's definition": {spoke + `,"app.tools":[{"name":"wipe","parameters":{"type":"object"}}]}`, ""},
	} {
		all, err := read(otlp.Format(), "-", spans(root+tt.spans))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		calls, err := all[0].Calls()
		var got []string
		for _, call := range calls.ToolCalls {
			got = append(got, call.Name)
		}
		if err != nil {
			got = []string{unknown}
		}
		if strings.Join(got, " ") != tt.want {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestAStepWithoutItsToolsSpanIsNoticed(t *testing.T) {
	const model = `"name":"chat","attributes":{"gen_ai.operation.name":"generate_content","gen_ai.response.finish_reasons":["stop"]}}`
	_, err := otlp.Parse("", []string{
		`{"spanId":"a","startTimeUnixNano":1,"endTimeUnixNano":2,` + model,
		`{"spanId":"b","startTimeUnixNano":3,"endTimeUnixNano":4,` + model,
		`{"spanId":"c","startTimeUnixNano":5,"endTimeUnixNano":6,"name":"execute_tool look"}`,
		`{"spanId":"d","startTimeUnixNano":7,"endTimeUnixNano":8,` + model,
	}).Calls()
	if err == nil {
		t.Error("nothing says what the first model call asked for")
	}
}

func TestAFailedModelCallProvesNothing(t *testing.T) {
	_, err := otlp.Parse("", []string{`{"spanId":"a","status":{"code":2},"attributes":{"gen_ai.operation.name":"chat"}}`}).Calls()
	if !errors.Is(err, traces.ErrNoWork) {
		t.Error(err)
	}
}

func TestTextWithBracketsIsWordsIfTheUserGotIt(t *testing.T) {
	trace := otlp.Parse("", []string{`{"spanId":"a","attributes":{"llm.model_name":"m","output.value":"See [1]."}}`})
	trace.Answer = "See [1]."
	if _, err := trace.Calls(); err != nil {
		t.Error(err)
	}
}

func TestASpansConversationIsCutAtTheInput(t *testing.T) {
	trace := otlp.Parse("", []string{`{"spanId":"a","attributes":{"gen_ai.operation.name":"invoke_agent","gen_ai.output.messages":[
		{"role":"user","content":"Before."},{"role":"assistant","tool_calls":["look"]},
		{"role":"user","content":"Now."},{"role":"assistant","tool_calls":["wipe"]},
		{"role":"user","content":"Go on."},{"role":"assistant","content":"Done."}]}}`})
	trace.Question = chat.NewQuestion("Now.", nil)
	if calls, err := trace.Calls(); err != nil || len(calls.ToolCalls) != 1 || calls.ToolCalls[0].Name != "wipe" {
		t.Errorf("%v, %v", calls, err)
	}
	trace.Question = chat.NewQuestion("Other words.", nil)
	if _, err := trace.Calls(); err == nil || errors.Is(err, traces.ErrNoWork) {
		t.Errorf("without the input: %v", err)
	}
}

func TestCallsWithoutReadableTimesHaveNoOrder(t *testing.T) {
	all, err := read(langfuse.Format(), "-", `{"id":"t","observations":[
		{"type":"TOOL","name":"pay","startTime":"2 January"},{"type":"TOOL","name":"look","startTime":"1 January"}]}`)
	if err != nil || !strings.Contains(all[0].Read().UnreadCalls, "January") {
		t.Errorf("%+v, %v", all[0].Read(), err)
	}
}
