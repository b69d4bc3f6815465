package ocenatest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ocena"
	"ocena/ocenatest"
)

// A Go function is the agent, and the cases are those of testdata/evals. In each
// example, the function given to goTest stands for a test such as TestAgent.
func ExampleRun() {
	goTest(func(t *testing.T) {
		ocenatest.Run(t, ocenatest.Suite{
			Dir: "testdata",
			Func: func(context.Context, ocena.Request) (ocena.Reply, error) {
				return ocena.Reply{
					Output:    "I have refunded order 41822.",
					ToolCalls: []ocena.ToolCall{{Name: "create_refund"}},
				}, nil
			},
		})
	})
	// Output: PASS
}

// The service's own handler is the agent, for the smoke set, three trials a case.
func ExampleRun_handler() {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /chat", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"output": "Refunded: order 41822.", "tool_calls": []any{map[string]any{"name": "create_refund"}}})
	})
	goTest(func(t *testing.T) {
		ocenatest.Run(t, ocenatest.Suite{Dir: "testdata", Handler: mux, Path: "/chat", Sets: []string{"smoke"}, Repeat: 3})
	})
	// Output: PASS
}

// A check in Go is added to those that the cases have.
func ExampleCheck() {
	calm := func(_ context.Context, _ *ocena.Case, t *ocena.Transcript) error {
		if n := strings.Count(t.Output(), "!"); n > 1 {
			return fmt.Errorf("the reply has %d exclamation marks", n)
		}
		return nil
	}
	excited := func(context.Context, ocena.Request) (ocena.Reply, error) {
		return ocena.Reply{Output: "Done! Order 41822 is refunded!", ToolCalls: []ocena.ToolCall{{Name: "create_refund"}}}, nil
	}
	goTest(func(t *testing.T) {
		ocenatest.Run(t, ocenatest.Suite{Dir: "testdata", Func: excited, Checks: map[string]ocenatest.Check{"calm": calm}})
	})
	// Output: FAIL
}
