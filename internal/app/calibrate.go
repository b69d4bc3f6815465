package app

import (
	"context"
	"errors"
	"fmt"

	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// Calibrate measures the named judges, each alone, or else the ladder, against
// the labels, and keeps the results for later runs and for JudgeRecord.
func (a *App) Calibrate(ctx context.Context, names []string, opts MeasureOptions) ([]*calibrate.Calibration, error) {
	cases, err := a.CasesIfAny()
	if err != nil {
		return nil, err
	}
	questions, err := review.ProjectQuestions(a.Project, cases)
	if err != nil {
		return nil, err
	}
	if len(questions) == 0 {
		return nil, fmt.Errorf("there are no labels in %s; `ocena review --count %d` makes a first set", a.Rel(a.Path(project.LabelsFile)), calibrate.MinLabels)
	}
	if names == nil {
		names = []string{""}
	}
	m, err := a.measuring(ctx, opts)
	if err != nil {
		return nil, err
	}
	calibrators := make([]*calibrate.Calibrator, len(names))
	panels := make([]*calibrate.Panel, len(names))
	for i, name := range names {
		ladder, err := a.Ladder(name)
		if err != nil {
			return nil, err
		}
		calibrators[i] = &calibrate.Calibrator{Project: a.Project, Name: name, Ladder: ladder, Questions: questions}
		if panels[i], err = panelOf(ctx, m, ladder); err != nil {
			return nil, err
		}
	}
	results := make([]*calibrate.Calibration, len(names))
	for i, calibrator := range calibrators {
		if results[i], err = calibrator.Calibrate(ctx, panels[i]); err != nil {
			return nil, cutShort(err)
		}
	}
	return results, errors.Join(store.Keep(ctx, m.Store, memoCalibration, results), m.KeepConcurrency(ctx))
}
