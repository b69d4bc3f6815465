package anthropic

import (
	"encoding/json"
	"testing"

	"ocena/internal/parts/llm/wire"
)

// A reply that is accepted can be stored.
func FuzzDecode(f *testing.F) {
	f.Add(`{"model": "m", "stop_reason": "tool_use", "content": [{"type": "text", "text": "a"}, {"type": "tool_use", "id": "1", "name": "f", "input": {"a": 1}}],
		"usage": {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 9, "output_tokens_details": {"thinking_tokens": 3}}}`)
	f.Fuzz(func(t *testing.T, body string) {
		response, err := (&Client{server: new(wire.Server)}).decode([]byte(body))
		if err != nil {
			return
		}
		if _, err := json.Marshal(response); err != nil {
			t.Error(err)
		}
	})
}
