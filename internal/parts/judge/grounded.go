package judge

import (
	"slices"
	"strings"

	"ocena"
)

const noGrounds = `grounded needs what the agent read, which it did not report; ` +
	`add "retrieved" with each document's "text" to the reply ([] for none), or "result" to its tool calls`

// lacksGrounds says why a grounded criterion cannot be judged on one of the transcripts, and is otherwise empty.
func lacksGrounds(c ocena.Criterion, transcripts []*ocena.Transcript) string {
	if !c.Grounded() {
		return ""
	}
	for _, t := range transcripts {
		turns := t.Turns
		if c.Turn > 0 {
			turns = turns[:min(c.Turn, len(turns))]
		}
		for i := range turns {
			if problem := turns[i].RetrievedProblem(); problem != "" {
				return problem
			}
		}
		if !hasGrounds(turns) {
			return noGrounds
		}
	}
	return ""
}

// hasGrounds reports whether the agent told what it had to go by. That it
// retrieved nothing and called nothing tells as much; bare ids do not.
func hasGrounds(turns []ocena.Exchange) bool {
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
