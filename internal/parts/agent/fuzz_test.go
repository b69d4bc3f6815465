package agent

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"ocena/internal/parts/chat"
)

// However the network splits a stream, it gives one answer, which can be stored.
func FuzzStreamFraming(f *testing.F) {
	f.Add("\ufeff: comment\r\nevent: message\r\ndata: {\"delta\":\r\ndata: \"Hel\"}\r\n\r\ndata: {\"delta\": \"lo\"}\n\ndata: [DONE]")
	f.Add(`{"message": {"content": "Hel"}}` + "\n\n" + `{"message": {"content": "lo"}, "done": true}`)
	f.Add(`data: {"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"name": "f", "arguments": "{\"a\""}}]}, "finish_reason": "stop"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, read := range []func(io.Reader, chat.EventReader) error{chat.Events("text/event-stream"), chat.Events("application/x-ndjson")} {
			answer := func(body io.Reader) string {
				var stream chat.Stream
				if err := read(body, &stream); err != nil {
					return err.Error()
				}
				answer, err := stream.Answer()
				if err != nil {
					return err.Error()
				}
				stored, err := json.Marshal(answer)
				if err != nil {
					t.Fatal(err)
				}
				return string(stored)
			}
			if whole, split := answer(strings.NewReader(body)), answer(iotest.OneByteReader(strings.NewReader(body))); whole != split {
				t.Fatalf("whole it gives %s, and split %s", whole, split)
			}
		}
	})
}
