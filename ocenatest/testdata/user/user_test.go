package user

import (
	"context"
	"os"
	"testing"

	"ocena"
	"ocena/ocenatest"
)

// The agent leaves its inputs in $CALLS, which go test cannot see as an input.
func TestAgent(t *testing.T) {
	ocenatest.Run(t, ocenatest.Suite{Func: func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		calls, err := os.OpenFile(os.Getenv("CALLS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
		if err != nil {
			return ocena.Reply{}, err
		}
		defer calls.Close()
		_, err = calls.WriteString(req.Input + "\n")
		return ocena.Reply{Output: "you said " + req.Input}, err
	}})
}
