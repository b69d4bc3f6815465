package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/base/config"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/models"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// MeasureOptions are the limits of an operation that measures judges.
type MeasureOptions struct {
	// Budget is in US dollars.
	Budget      *float64
	Concurrency int
	NoCache     bool
	Progress    models.Progress
}

// JudgeRecord is what is known about the judge. Each part is zero if it has
// never been measured.
type JudgeRecord struct {
	Labels int `json:"labels"`
	// Reviewed is the time of the newest label that has one.
	Reviewed time.Time `json:"reviewed,omitzero"`
	// Calibrations are those last made, side by side.
	Calibrations []*calibrate.Calibration `json:"calibrations"`
	Probes       *calibrate.Probes        `json:"probes"`
	// Audit is the last one that came to a conclusion.
	Audit *calibrate.Audit `json:"audit"`
}

// JudgeRecord reads the last measurements. It calls no model, and needs no key.
func (a *App) JudgeRecord(ctx context.Context) (*JudgeRecord, error) {
	labels, err := review.Labels(a.Project)
	if err != nil {
		return nil, err
	}
	record := &JudgeRecord{Labels: len(labels)}
	for _, l := range labels {
		if l.LabelledAt.After(record.Reviewed) {
			record.Reviewed = l.LabelledAt
		}
	}
	s, err := a.ExistingStore(ctx)
	if errors.Is(err, project.ErrNoRuns) {
		return record, nil
	} else if err != nil {
		return nil, err
	}
	var probesErr, auditErr error
	record.Probes, probesErr = store.Kept[calibrate.Probes](ctx, s, memoProbes)
	record.Audit, auditErr = store.Kept[calibrate.Audit](ctx, s, memoAudit)
	calibrations, err := store.Kept[[]*calibrate.Calibration](ctx, s, memoCalibration)
	if calibrations != nil {
		record.Calibrations = *calibrations
	}
	return record, errors.Join(err, probesErr, auditErr)
}

func (a *App) measuring(ctx context.Context, opts MeasureOptions) (*models.Pool, error) {
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	s, err := a.Store(ctx)
	if err != nil {
		return nil, err
	}
	pool := models.Options{Store: s, Prices: settings.Prices, Concurrency: opts.Concurrency, NoCache: opts.NoCache, Progress: opts.Progress}
	if opts.Budget != nil {
		pool.Budget = budget.New(*opts.Budget)
	}
	return models.NewPool(pool), nil
}

func panelOf(ctx context.Context, pool *models.Pool, ladder []config.Model) (*calibrate.Panel, error) {
	cheap, strict, err := pool.Judges(ctx, ladder)
	return &calibrate.Panel{Cheap: cheap, Strict: strict, Secrets: pool.Store.Secrets}, err
}

// cutShort words the error of a measurement that was stopped.
func cutShort(err error) error {
	if errors.Is(err, budget.ErrSpent) {
		err = fmt.Errorf("%w; try again with a larger --budget", err)
	}
	return gate.NotMeasured(fmt.Errorf("not measured: %w", err))
}

// storedAnswer is one criterion on a stored trial.
type storedAnswer struct {
	calibrate.Answer
	// asked identifies what the agent was asked.
	asked        string
	passedChecks bool
}

// storedAnswers lists a run's answers under their cases' criteria of today, so
// that a new wording can be tried. A case that is gone, or now asks something
// else, keeps those that it had.
func (a *App) storedAnswers(ctx context.Context, run *store.Run) ([]storedAnswer, error) {
	cases, err := a.CasesIfAny()
	if err != nil {
		return nil, err
	}
	today := make(map[string]*ocena.Case, len(cases))
	for i := range cases {
		today[cases[i].ID] = &cases[i]
	}
	var answers []storedAnswer
	hide := a.Secrets().Hide
	err = eachAnswer(ctx, run, func(c *ocena.Case, t *ocena.Trial) error {
		asked := a.InputHash(c)
		if now := today[c.ID]; now != nil && a.InputHash(now) == asked {
			c = now
		}
		passedChecks := true
		for _, v := range t.Verdicts {
			passedChecks = passedChecks && (v.Judgement != nil || v.Outcome == ocena.Pass)
		}
		for _, criterion := range c.Criteria() {
			criterion.Text, criterion.Expected = hide(criterion.Text), hide(criterion.Expected)
			answers = append(answers, storedAnswer{calibrate.Answer{CaseID: c.ID, N: t.N, Criterion: criterion, Transcript: t.Transcript}, asked, passedChecks})
		}
		return nil
	})
	return answers, err
}
