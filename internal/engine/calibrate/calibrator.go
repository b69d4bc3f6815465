package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ocena/internal/engine/gate"
	"ocena/internal/engine/models"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/store"
)

// ladderName is what a calibration calls the judges of the ladder together.
const ladderName = "ladder"

// Judges measures the named judges, each alone, or else the ladder, against the
// project's labels, and keeps the results for later runs and for ReadRecord.
func Judges(ctx context.Context, p *project.Project, names []string, opts Options) ([]*Calibration, error) {
	questions, err := readQuestions(p)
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
	calibrators, err := newCalibrators(ctx, p, pool, names, questions)
	if err != nil {
		return nil, err
	}
	unguided, marked, err := measureUnguided(ctx, pool, calibrators)
	if err != nil {
		return nil, err
	}
	if marked > 0 { // the examples are now others
		calibrators, err = newCalibrators(ctx, p, pool, names, questions)
		if err != nil {
			return nil, err
		}
	}
	results := make([]*Calibration, len(names))
	for i, k := range calibrators {
		results[i], err = k.Calibrate(ctx, k.panel)
		if err != nil {
			return nil, notMeasured(err)
		}
		if unguided[i] != nil {
			results[i].Without = compareGuidance(questions, unguided[i], results[i])
			results[i].Without.Of = kindsOfGuidance(k.Ladder)
			results[i].Without.Marked = marked
		}
	}
	return results, errors.Join(KeepLatest(ctx, pool.Store, results...), pool.KeepConcurrency(ctx))
}

func newCalibrators(
	ctx context.Context, p *project.Project, pool *models.Pool, names []string, questions []review.Question,
) ([]*Calibrator, error) {
	settings, err := p.Settings()
	if err != nil {
		return nil, err
	}
	calibrators := make([]*Calibrator, len(names))
	for i, name := range names {
		configured, err := models.Ladder(settings, name)
		if err != nil {
			return nil, err
		}
		ladder, err := models.Guide(p, questions, configured...)
		if err != nil {
			return nil, err
		}
		panel, err := newPanel(ctx, pool, ladder)
		if err != nil {
			return nil, err
		}
		calibrators[i] = &Calibrator{Project: p, Name: name, Ladder: ladder, Questions: questions, panel: panel}
	}
	return calibrators, nil
}

// Calibrator measures one ladder, or one judge, against the labels, and keeps the result.
type Calibrator struct {
	Project *project.Project
	// Name is "" for the ladder.
	Name      string
	Ladder    []models.Judge
	Questions []review.Question

	panel *Panel
}

// Calibrate asks the panel, and keeps the result. Beside an error, that has what was spent.
func (k *Calibrator) Calibrate(ctx context.Context, panel *Panel) (*Calibration, error) {
	c, err := panel.Calibrate(ctx, k.Questions)
	if err != nil {
		return c, err
	}
	memo, of := k.identify()
	c.Judge = cmp.Or(k.Name, ladderName)
	c.Models = models.IDs(k.Ladder)
	c.At = k.Project.Now().UTC()
	c.Of = of
	c.Guidance = guidanceOf(k.Ladder)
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

// Current is the kept result, or nil if the judges, their guidance, the labels or the wording have changed.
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
	c.Errors = c.Confusion.Errors() // format 1 kept only the table
	return c, err
}

// identify names the memo of these judges' last calibration, and what a current
// one must be of.
func (k *Calibrator) identify() (memo, of string) {
	var judges []string
	for _, j := range k.Ladder {
		judges = append(judges, judge.New(j.Config, nil, nil, nil).Identity())
	}
	memo = memoCalibration + ":" + Identify(judges, nil)
	if guidance := guidanceOf(k.Ladder); guidance != "" {
		memo += ":guided"
		judges = append(judges, guidance)
	}
	return memo, Identify(judges, k.Questions)
}

func (k *Calibrator) bar() float64 {
	if settings, err := k.Project.Settings(); err == nil && settings.Gate.MinAgreement != nil {
		return *settings.Gate.MinAgreement / 100
	}
	return DefaultBar
}
