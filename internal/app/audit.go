package app

import (
	"context"
	"errors"
	"fmt"

	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
	"ocena/internal/parts/store"
)

// Audit has both judges grade every answer of a run that passed its checks.
// Without a name, the run is the newest that had a judge.
func (a *App) Audit(ctx context.Context, runName string, opts MeasureOptions) (*calibrate.Audit, error) {
	ladder, err := a.Ladder("")
	if err != nil {
		return nil, err
	}
	if len(ladder) < 2 {
		return nil, errors.New("an audit compares two judges; name one cheap and one strict under `judges` in evals/ocena.yaml")
	}
	run, err := a.judgedRun(ctx, runName)
	if err != nil {
		return nil, err
	}
	m, err := a.measuring(ctx, opts)
	if err != nil {
		return nil, err
	}
	stored, storedErr := a.storedAnswers(ctx, run)
	panel, err := panelOf(ctx, m, ladder)
	if err := errors.Join(storedErr, err); err != nil {
		return nil, err
	}
	var answers []calibrate.Answer
	for _, one := range stored {
		if one.passedChecks {
			answers = append(answers, one.Answer)
		}
	}
	if answers == nil {
		return nil, cutShort(fmt.Errorf("run %s has no stored answer that passed its checks and has a rubric", run.ID))
	}
	audit, err := panel.Audit(ctx, answers)
	if err != nil {
		return nil, cutShort(err)
	}
	audit.RunID, audit.At, audit.Cheap, audit.Strict = run.ID, a.Now().UTC(), ladder[0].Model, ladder[1].Model
	if audit.Exit() != gate.Undecided {
		err = store.Keep(ctx, m.Store, memoAudit, audit)
	}
	return audit, errors.Join(err, m.KeepConcurrency(ctx))
}
