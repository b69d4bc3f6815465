package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena/internal/base/config"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/models"
	"ocena/internal/parts/store"
)

// ProbeOptions say what to probe.
type ProbeOptions struct {
	MeasureOptions
	// Run has the answers. Against has those to compare them with, and is the
	// agent's run before unless set.
	Run, Against string
	// Judge is probed alone, instead of the ladder.
	Judge string
	// Probes are names from calibrate.ProbeNames; nil means all.
	Probes []string
	// Count, unless 0, is the most answers that a probe tries.
	Count int
}

// Probe tests the judge for bias on a run's stored answers.
func (a *App) Probe(ctx context.Context, opts ProbeOptions) (*calibrate.Probes, error) {
	for _, name := range opts.Probes {
		if !slices.Contains(calibrate.ProbeNames, name) {
			return nil, fmt.Errorf("there is no probe %q; the probes are %s", name, strings.Join(calibrate.ProbeNames, ", "))
		}
	}
	ladder, err := a.Ladder(opts.Judge)
	if err != nil {
		return nil, err
	}
	run, err := a.judgedRun(ctx, opts.Run)
	if err != nil {
		return nil, err
	}
	opts.NoCache = true // a remembered verdict would always repeat itself
	m, err := a.measuring(ctx, opts.MeasureOptions)
	if err != nil {
		return nil, err
	}
	prober := &calibrate.Prober{AgentModel: run.AgentModel, Limit: opts.Count}
	if err := errors.Join(a.hireProbed(ctx, prober, m, ladder), a.probedAnswers(ctx, prober, m.Store, run, opts.Against)); err != nil {
		return nil, err
	}
	probes, err := prober.Run(ctx, opts.Probes)
	if err != nil {
		return nil, cutShort(err)
	}
	probes.RunID, probes.At, probes.Models = run.ID, a.Now().UTC(), models.IDs(ladder)
	return probes, errors.Join(store.Keep(ctx, m.Store, memoProbes, probes), m.KeepConcurrency(ctx))
}

func (a *App) hireProbed(ctx context.Context, p *calibrate.Prober, m *models.Pool, ladder []config.Model) error {
	panel, err := panelOf(ctx, m, ladder)
	if err != nil {
		return err
	}
	p.Panel = *panel
	if p.Comparer, err = m.Judge(ctx, ladder[len(ladder)-1]); err != nil {
		return err
	}
	// Each family is represented by its first judge here, so the ladder's top comes first.
	all := slices.Clone(ladder)
	slices.Reverse(all)
	settings, err := a.Settings()
	if err != nil {
		return err
	}
	for _, name := range sortedKeys(settings.Judges) {
		if model, err := settings.Judge(name); err == nil {
			all = append(all, model)
		} else {
			a.Warn(fmt.Sprintf("the judge %s is left out: %v", name, err))
		}
	}
	for _, model := range all {
		if hired, err := m.Judge(ctx, model); err == nil {
			p.Judges = append(p.Judges, calibrate.Named{Model: model.Model, Judge: hired})
		} else {
			a.Warn(fmt.Sprintf("the judge %s is left out: %v", model.Model, err))
		}
	}
	return nil
}

func (a *App) probedAnswers(ctx context.Context, p *calibrate.Prober, s *store.Store, run *store.Run, against string) error {
	stored, err := a.storedAnswers(ctx, run)
	if err != nil {
		return err
	}
	if stored == nil {
		return cutShort(fmt.Errorf("run %s has no stored answer to a case with a rubric", run.ID))
	}
	for _, one := range stored {
		p.Answers = append(p.Answers, one.Answer)
	}
	var others []*store.Run
	if against == "" {
		others, err = s.Runs(ctx, store.Filter{Agent: run.Agent, Kind: store.KindRun, Before: run, Finished: true, Limit: 5})
	} else {
		others = make([]*store.Run, 1)
		others[0], err = a.Resolve(ctx, against, nil)
	}
	for i := 0; i < len(others) && err == nil && p.Pairs == nil; i++ {
		if others[i].ID != run.Parent && others[i].ID != run.ID { // a regrade has its parent's answers
			p.Pairs, err = a.pairs(ctx, others[i], stored)
		}
	}
	return err
}
