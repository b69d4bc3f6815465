package report

import (
	"ocena"
	"ocena/internal/parts/store"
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
	slim.Transcript = store.WithoutBodies(t.Transcript)
	return &slim
}
