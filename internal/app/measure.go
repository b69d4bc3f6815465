package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/calibrate"
	"ocena/internal/parts/store"
)

// MeasureOptions are the limits of an operation that measures judges.
type MeasureOptions struct {
	// Budget is in US dollars.
	Budget      *float64
	Concurrency int
	NoCache     bool
	// Progress is called from many goroutines.
	Progress func(Event)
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
	labels, err := a.Labels()
	if err != nil {
		return nil, err
	}
	record := &JudgeRecord{Labels: len(labels)}
	for _, l := range labels {
		if l.LabelledAt.After(record.Reviewed) {
			record.Reviewed = l.LabelledAt
		}
	}
	s, err := a.Stored(ctx)
	if errors.Is(err, ErrNoRuns) {
		return record, nil
	} else if err != nil {
		return nil, err
	}
	var probesErr, auditErr error
	record.Probes, probesErr = recalled[calibrate.Probes](ctx, s, memoProbes)
	record.Audit, auditErr = recalled[calibrate.Audit](ctx, s, memoAudit)
	calibrations, err := recalled[[]*calibrate.Calibration](ctx, s, memoCalibration)
	if calibrations != nil {
		record.Calibrations = *calibrations
	}
	return record, errors.Join(err, probesErr, auditErr)
}

func (a *App) measuring(ctx context.Context, opts MeasureOptions) (*models, error) {
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	s, err := a.Store(ctx)
	if err != nil {
		return nil, err
	}
	m := &models{store: s, prices: settings.Prices, concurrency: opts.Concurrency, progress: opts.Progress}
	if m.progress == nil {
		m.progress = func(Event) {}
	}
	if opts.Budget != nil {
		m.budget = throttle.NewBudget(*opts.Budget)
	}
	if !opts.NoCache {
		m.cache = s.JudgeCache()
	}
	return m, nil
}

func (m *models) panel(ctx context.Context, ladder []config.Model) (*calibrate.Panel, error) {
	p := &calibrate.Panel{Secrets: m.store.Secrets}
	for _, model := range ladder {
		hired, err := m.judge(ctx, model)
		if err != nil {
			return nil, err
		}
		p.Cheap, p.Strict = p.Strict, hired
	}
	return p, nil
}

func modelsOf(ladder []config.Model) (ids []string) {
	for _, model := range ladder {
		ids = append(ids, model.Model)
	}
	return ids
}

// cutShort words the error of a measurement that was stopped.
func cutShort(err error) error {
	if errors.Is(err, throttle.ErrBudget) {
		err = fmt.Errorf("%w; try again with a larger --budget", err)
	}
	return NotMeasured(fmt.Errorf("not measured: %w", err))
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
	cases, err := a.casesIfAny()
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
		asked := a.question(c)
		if now := today[c.ID]; now != nil && a.question(now) == asked {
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

func (a *App) casesIfAny() ([]ocena.Case, error) {
	cases, err := a.Cases(nil)
	if _, settingsErr := a.Settings(); errors.Is(err, ErrNoCases) {
		return nil, settingsErr
	}
	return cases, err
}
