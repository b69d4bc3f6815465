package judge

import (
	"slices"
	"strings"

	"ocena"
)

const noGrounds = `grounded needs what the agent read, which it did not report; ` +
	`add "retrieved" with each document's "id" and "text" to the reply ([] for none), or "result" to its tool calls`

// hasGrounds reports whether the agent told what it had to go by, up to the given
// turn or with 0 in all. That it retrieved nothing tells as much; bare ids do not.
func hasGrounds(t *ocena.Transcript, turn int) bool {
	turns := t.Turns
	if turn > 0 {
		turns = turns[:turn]
	}
	hasText := func(found ocena.Document) bool { return strings.TrimSpace(found.Text) != "" }
	hasResult := func(call ocena.ToolCall) bool { return call.Result != nil }
	nothingRead := true
	for i := range turns {
		turn := &turns[i]
		if slices.ContainsFunc(turn.Retrieved, hasText) || slices.ContainsFunc(turn.ToolCalls, hasResult) {
			return true
		}
		nothingRead = nothingRead && turn.Retrieved != nil && len(turn.Retrieved)+len(turn.ToolCalls) == 0
	}
	return nothingRead
}
