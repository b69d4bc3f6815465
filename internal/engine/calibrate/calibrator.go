package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ocena/internal/base/config"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/models"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/store"
)

// Judges measures the named judges, each alone, or else the ladder, against the
// project's labels, and keeps the results for later runs and for ReadRecord.
func Judges(ctx context.Context, p *project.Project, names []string, opts Options) ([]*Calibration, error) {
	cases, err := p.CasesIfAny()
	if err != nil {
		return nil, err
	}
	questions, err := review.ProjectQuestions(p, cases)
	if err != nil {
		return nil, err
	}
	if len(questions) == 0 {
		return nil, fmt.Errorf("there are no labels in %s; `ocena review --count %d` makes a first set",
			p.Rel(p.Path(project.LabelsFile)), gate.MinLabels)
	}
	if names == nil {
		names = []string{""}
	}
	pool, err := opts.newPool(ctx, p)
	if err != nil {
		return nil, err
	}
	// A mistake in the last name must be found before the first judge is paid for.
	calibrators := make([]*Calibrator, len(names))
	panels := make([]*Panel, len(names))
	for i, name := range names {
		ladder, err := ladderOf(p, name)
		if err != nil {
			return nil, err
		}
		calibrators[i] = &Calibrator{Project: p, Name: name, Ladder: ladder, Questions: questions}
		panels[i], err = newPanel(ctx, pool, ladder)
		if err != nil {
			return nil, err
		}
	}
	results := make([]*Calibration, len(names))
	for i, calibrator := range calibrators {
		results[i], err = calibrator.Calibrate(ctx, panels[i])
		if err != nil {
			return nil, notMeasured(err)
		}
	}
	return results, errors.Join(KeepLatest(ctx, pool.Store, results...), pool.KeepConcurrency(ctx))
}

// Calibrator measures one ladder, or one judge, against the labels, and keeps the result.
type Calibrator struct {
	Project *project.Project
	// Name is "" for the ladder.
	Name      string
	Ladder    []config.Model
	Questions []review.Question
}

// Calibrate asks the panel, and keeps the result. Beside an error, that has what was spent.
func (k *Calibrator) Calibrate(ctx context.Context, panel *Panel) (*Calibration, error) {
	c, err := panel.Calibrate(ctx, k.Questions)
	if err != nil {
		return c, err
	}
	memo, of := k.identify()
	c.Judge = cmp.Or(k.Name, "ladder")
	c.Models = models.IDs(k.Ladder)
	c.At = k.Project.Now().UTC()
	c.Of = of
	c.Bar = k.bar()
	if !k.Project.HasDatabase() {
		return c, nil
	}
	s, err := k.Project.Store(ctx)
	if err != nil {
		return c, err
	}
	return c, store.Keep(ctx, s, memo, c)
}

// Current is the kept result, or nil if the judges, labels or wording have changed.
func (k *Calibrator) Current(ctx context.Context) (*Calibration, error) {
	s, err := k.Project.ExistingStore(ctx)
	if errors.Is(err, project.ErrNoRuns) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	memo, of := k.identify()
	c, err := store.Kept[Calibration](ctx, s, memo)
	if c == nil || c.Of != of {
		return nil, err
	}
	c.Bar = k.bar()
	return c, err
}

// identify names the memo of these judges' last calibration, and what a current
// one must be of.
func (k *Calibrator) identify() (memo, of string) {
	var judges []string
	for _, model := range k.Ladder {
		judges = append(judges, judge.New(model, nil, nil, nil).Identity())
	}
	return memoCalibration + ":" + Identify(judges, nil), Identify(judges, k.Questions)
}

func (k *Calibrator) bar() float64 {
	if settings, err := k.Project.Settings(); err == nil && settings.Gate.MinAgreement != nil {
		return *settings.Gate.MinAgreement / 100
	}
	return DefaultBar
}
