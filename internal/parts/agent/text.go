package agent

import (
	"strings"

	"ocena"
)

// maxInputVar is within what Linux lets one variable hold. A longer input is only on stdin.
const maxInputVar = 120 << 10

// textRequest is what a command with `text` is given: its stdin, and its variables.
func textRequest(req ocena.Request) (stdin []byte, vars []string) {
	if len(req.Input) <= maxInputVar && !strings.Contains(req.Input, "\x00") {
		vars = append(vars, "OCENA_INPUT="+req.Input)
	}
	if req.Context != nil && len(req.Context) <= maxInputVar {
		vars = append(vars, "OCENA_CONTEXT="+string(req.Context))
	}
	return []byte(strings.TrimSuffix(req.Input, "\n") + "\n"), vars
}

// textReply may be empty: an agent that edits files need not say anything.
func textReply(stdout string) ocena.Reply {
	return ocena.Reply{Output: strings.TrimSpace(strings.ToValidUTF8(stdout, "\uFFFD"))}
}
