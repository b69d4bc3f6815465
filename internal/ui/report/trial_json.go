package report

import (
	"slices"

	"ocena"
)

type trialJSON struct {
	*ocena.Trial
	Requests []ModelCall `json:"model_requests,omitempty"`
}

// TrialsJSON is trials for programs. What their models were sent and answered stands once, beside each transcript.
func TrialsJSON(trials []*ocena.Trial) any {
	all := make([]trialJSON, len(trials))
	for i, t := range trials {
		all[i] = trialJSON{trialWithoutBodies(t), ModelCalls(t.Transcript)}
	}
	return all
}

func trialWithoutBodies(t *ocena.Trial) *ocena.Trial {
	slim := *t
	slim.Transcript = WithoutBodies(t.Transcript)
	return &slim
}

// WithoutBodies leaves out the model calls' requests, which each repeat the history, and their raw answers.
func WithoutBodies(t *ocena.Transcript) *ocena.Transcript {
	if t == nil {
		return nil
	}
	strip := func(calls []ocena.ModelCall) []ocena.ModelCall {
		calls = slices.Clone(calls)
		for i := range calls {
			calls[i].Request, calls[i].Response = nil, ""
		}
		return calls
	}
	slim := *t
	slim.Turns = slices.Clone(t.Turns)
	for i := range slim.Turns {
		slim.Turns[i].ModelCalls = strip(slim.Turns[i].ModelCalls)
	}
	slim.Unanswered = strip(t.Unanswered)
	return &slim
}
