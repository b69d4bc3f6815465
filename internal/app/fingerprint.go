package app

import (
	"context"
	"fmt"

	"ocena/internal/judge"
	"ocena/internal/store"
)

const kindJudge = "judge"

// fingerprint records what is under test, beyond the commit and the cases.
func (j *Job) fingerprint(context.Context) error {
	for i, m := range j.judges {
		// The address is left out: a server that moves gives the same verdicts.
		content := fmt.Sprintf("model: %s\nprompt version: %s\neffort: %s\nparams: %s\n", m.Model, judge.PromptVersion, m.Effort, m.Params)
		j.run.Fingerprint = append(j.run.Fingerprint, store.NewPart(kindJudge, string(rungOf(i, len(j.judges))), j.app.Secrets().Hide(content)))
	}
	return nil
}
