package agent

import (
	"errors"
	"fmt"
	"strings"

	"ocena"
)

const (
	causeStart     = "agent:start"
	causeCrashed   = "agent:crashed"
	causeException = "agent:exception"
	causeMock      = "agent:mock"
)

// detail is the evidence that err carries, if it is a fault.
func detail(err error) string {
	if fault, ok := errors.AsType[*ocena.Fault](err); ok {
		return fault.Detail
	}
	return ""
}

// startError is the error for an agent whose own code would not start.
func startError(why, output string) error {
	return fmt.Errorf("%w: %s", ErrStart, withOutput(why, output))
}

func withOutput(text, output string) string {
	if output == "" {
		return text
	}
	return strings.TrimSpace(text + "\n\nThe end of the agent's output:\n" + output)
}
