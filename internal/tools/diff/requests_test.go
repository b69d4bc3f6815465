package diff

import (
	"strings"
	"testing"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/engine/project"
)

func TestWhatAVendorMadeUpIsNoDifference(t *testing.T) {
	p := &project.Project{Settings: func() (*config.Settings, error) {
		return &config.Settings{Agents: []config.Agent{{Name: "main", ReplayIgnore: []string{`day \w+`}}}}, nil
	}}
	ignore, err := ignored(p, "main")
	if err != nil {
		t.Fatal(err)
	}
	for field, request := range map[string]string{
		".messages[2].content": `{"user": "ID", "messages": [{"role": "user", "content": "day ID"},
			{"role": "assistant", "content": null, "tool_calls": [{"id": "ID", "type": "function", "function": {"name": "f", "arguments": "{}"}}]},
			{"role": "tool", "tool_call_id": "ID", "content": "RESULT"}]}`,
		".messages[2].content[0].content": `{"messages": [{"role": "user", "content": "hi"},
			{"role": "assistant", "content": [{"type": "thinking", "thinking": "", "signature": "ID"}, {"type": "tool_use", "id": "ID", "name": "f", "input": {}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "ID", "content": "RESULT"}]}]}`,
		".input[1].output": `{"previous_response_id": "ID", "input": [{"type": "reasoning", "id": "ID", "encrypted_content": "ID"},
			{"type": "function_call_output", "call_id": "ID", "output": "RESULT"}]}`,
		".contents[1].parts[0].functionResponse.response.id": `{"contents": [
			{"role": "model", "parts": [{"functionCall": {"id": "ID", "name": "f", "args": {}}, "thoughtSignature": "ID"}]},
			{"role": "user", "parts": [{"functionResponse": {"id": "ID", "name": "f", "response": {"id": "RESULT"}}}]}]}`,
	} {
		call := func(id, result string) ocena.ModelCall {
			return ocena.ModelCall{Request: []byte(strings.NewReplacer("ID", id, "RESULT", result).Replace(request))}
		}
		limited := call("c", "same")
		limited.Problem = "the answer was HTTP 429"
		retried := &ocena.Trial{Transcript: &ocena.Transcript{Unanswered: []ocena.ModelCall{limited, call("c", "same"), call("d", "after")}}}
		got := compareRequests(t.Context(), []ocena.ModelCall{call("a", "same"), call("b", "before")}, requestsOf(retried), ignore)
		if got.First != 2 || got.Field != field || !strings.Contains(got.Diff, "after") {
			t.Errorf("want request 2 at %s, got %+v", field, got)
		}
	}
}
