package agent

import (
	"errors"
	"fmt"

	"ocena"
)

var tooLargeText = fmt.Sprintf("over the limit of %d MiB", ocena.MaxReplyBytes>>20)

func tooLarge() *ocena.Fault {
	return &ocena.Fault{Cause: "agent:too_large", Message: "the agent's reply is " + tooLargeText}
}

// detail is the evidence that err carries, if it is a fault.
func detail(err error) string {
	if fault, ok := errors.AsType[*ocena.Fault](err); ok {
		return fault.Detail
	}
	return ""
}
