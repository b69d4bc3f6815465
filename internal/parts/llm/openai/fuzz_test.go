package openai

import (
	"encoding/json"
	"testing"

	"ocena/internal/parts/llm/wire"
)

// A reply that is accepted can be stored.
func FuzzDecode(f *testing.F) {
	f.Add(`{"model": "m", "choices": [{"finish_reason": "tool_calls", "message": {"content": [{"type": "text", "text": "a"}], "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{\"a\": 1}"}}]}}],
		"usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 18, "prompt_tokens_details": {"cached_tokens": 9}, "completion_tokens_details": {"reasoning_tokens": 3}}}`)
	f.Add(`{"status": "completed", "output": [{"type": "message", "content": [{"type": "output_text", "text": "a"}]},
		{"type": "function_call", "call_id": "1", "name": "f", "arguments": "{"}], "usage": {"input_tokens": 10}}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, api := range []api{chatAPI, responsesAPI} {
			response, err := api.decode(&Client{server: new(wire.Server)}, []byte(body))
			if err != nil {
				continue
			}
			if _, err := json.Marshal(response); err != nil {
				t.Error(err)
			}
		}
	})
}
