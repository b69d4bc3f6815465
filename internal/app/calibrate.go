package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/review"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/store"
)

// Calibrate measures the named judges, each alone, or else the ladder, against
// the labels, and keeps the results for later runs and for JudgeRecord.
func (a *App) Calibrate(ctx context.Context, names []string, opts MeasureOptions) ([]*calibrate.Calibration, error) {
	cases, err := a.casesIfAny()
	if err != nil {
		return nil, err
	}
	questions, err := a.questions(cases)
	if err != nil {
		return nil, err
	}
	if len(questions) == 0 {
		return nil, fmt.Errorf("there are no labels in %s; `ocena review --count %d` makes a first set", a.Rel(a.Path(labelsFile)), calibrate.MinLabels)
	}
	if names == nil {
		names = []string{""}
	}
	m, err := a.measuring(ctx, opts)
	if err != nil {
		return nil, err
	}
	exams := make([]*exam, len(names))
	for i, name := range names {
		exams[i] = &exam{app: a, name: name, questions: questions}
		if exams[i].ladder, err = a.Ladder(name); err == nil {
			exams[i].panel, err = m.panel(ctx, exams[i].ladder)
		}
		if err != nil {
			return nil, err
		}
	}
	results := make([]*calibrate.Calibration, len(exams))
	for i, e := range exams {
		if results[i], err = e.sit(ctx, m.store); err != nil {
			return nil, cutShort(err)
		}
	}
	return results, errors.Join(remember(ctx, m.store, memoCalibration, results), m.rememberLevels(ctx))
}

// questions are the labels, in the wording of these cases.
func (a *App) questions(cases []ocena.Case) ([]review.Question, error) {
	labels, err := a.Labels()
	if len(labels) == 0 {
		return nil, err
	}
	policy, err := a.Redaction()
	if err != nil {
		return nil, err
	}
	return review.Questions(labels, cases, policy), nil
}

// exam is one ladder, or one judge, before the labels.
type exam struct {
	app *App
	// name is "" for the ladder.
	name      string
	ladder    []config.Model
	panel     *calibrate.Panel
	questions []review.Question
}

// identify names the memo of these judges' last calibration, and what a current
// one must be of.
func (e *exam) identify() (memo, of string) {
	var judges []string
	for _, model := range e.ladder {
		judges = append(judges, judge.New(model, nil, nil, nil).Identity())
	}
	return memoCalibration + ":" + calibrate.Identify(judges, nil), calibrate.Identify(judges, e.questions)
}

func (e *exam) bar() float64 {
	if settings, err := e.app.Settings(); err == nil && settings.Gate.MinAgreement != nil {
		return *settings.Gate.MinAgreement / 100
	}
	return calibrate.DefaultBar
}

// sit calibrates, and keeps the result. Beside an error, that has what was spent.
func (e *exam) sit(ctx context.Context, s *store.Store) (*calibrate.Calibration, error) {
	c, err := e.panel.Calibrate(ctx, e.questions)
	if err != nil {
		return c, err
	}
	memo, of := e.identify()
	c.Judge, c.Models, c.At, c.Of, c.Bar = cmp.Or(e.name, "ladder"), modelsOf(e.ladder), e.app.env.Now().UTC(), of, e.bar()
	return c, remember(ctx, s, memo, c)
}

// current is the kept result, or nil if the judges, labels or wording have changed.
func (e *exam) current(ctx context.Context) (*calibrate.Calibration, error) {
	s, err := e.app.Stored(ctx)
	if errors.Is(err, ErrNoRuns) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	memo, of := e.identify()
	c, err := recalled[calibrate.Calibration](ctx, s, memo)
	if c == nil || c.Of != of {
		return nil, err
	}
	c.Bar = e.bar()
	return c, err
}
