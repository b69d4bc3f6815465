package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ocena/internal/base/config"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/casefile"
	"ocena/internal/parts/store"
	"ocena/internal/tools/health"
)

// HealthOptions say what to examine. The zero value is the project's cases,
// with the runs of its default agent.
type HealthOptions struct {
	Agent     string
	CaseFiles []string
}

// Health finds what is wrong with the suite. It needs no database, writes
// nothing, runs no command and calls no model.
func (a *App) Health(ctx context.Context, opts HealthOptions) (*health.Report, error) {
	cases, places, err := a.PlacedCases(opts.CaseFiles)
	if err != nil {
		return nil, err
	}
	for id, place := range places {
		places[id] = casefile.Place{File: a.Rel(place.File), Line: place.Line}
	}
	settings, _ := a.Settings() // placedCases has reported their problems
	suite := &health.Suite{Cases: cases, Places: places, Question: a.InputHash, Secrets: a.Secrets(), FailureTypes: settings.FailureTypes, Now: a.Now()}
	if suite.Policy, err = a.Redaction(); err != nil {
		return nil, err
	}
	name := opts.Agent
	if name == "" && len(settings.Agents) > 0 {
		name = settings.Agents[0].Name
	}
	// A database that was named and is not there must not look like a clean history.
	if err := a.recallHealth(ctx, suite, opts, name); err != nil && (a.DB != "" || !errors.Is(err, project.ErrNoRuns)) {
		return nil, err
	}
	if suite.Latest != nil && suite.Latest.Agent != store.Recorded {
		name = suite.Latest.Agent
	}
	if at := slices.IndexFunc(settings.Agents, func(agent config.Agent) bool { return agent.Name == name }); at >= 0 {
		agent := &settings.Agents[at]
		if suite.InitialState = agent.InitialState; agent.Loop() != nil {
			suite.Tools = sortedKeys(agent.Loop().Tools)
		}
	} else if opts.Agent != "" && suite.Latest == nil {
		return nil, fmt.Errorf("no agent in the settings or in the stored runs is named %q", opts.Agent)
	}
	return health.Examine(ctx, suite)
}

// recallHealth finds the runs to read, and when the judge was last looked after.
func (a *App) recallHealth(ctx context.Context, suite *health.Suite, opts HealthOptions, agent string) (err error) {
	if suite.Store, err = a.ExistingStore(ctx); err != nil {
		return err
	}
	// Full runs say most, and those of the usual agent.
	full := &store.Run{Agent: agent, Label: (store.Options{CaseFiles: opts.CaseFiles}).Label()}
	filters := []store.Filter{{Like: full}, {Like: &store.Run{Agent: cmp.Or(opts.Agent, store.Recorded), Label: full.Label}}}
	if opts.CaseFiles == nil {
		filters = append(filters, store.Filter{Agent: agent}, store.Filter{Agent: opts.Agent})
	}
	for _, filter := range filters {
		filter.Kind, filter.Finished = store.KindRun, true
		if suite.Latest, err = suite.Store.Newest(ctx, filter); !errors.Is(err, store.ErrNotFound) {
			break
		}
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	labels, labelsErr := review.Labels(a.Project)
	for _, label := range labels {
		if label.LabelledAt.After(suite.LastReview) {
			suite.LastReview = label.LabelledAt
		}
	}
	audit, err := store.Kept[calibrate.Audit](ctx, suite.Store, memoAudit)
	if audit != nil {
		suite.LastAudit = audit.At
	}
	return errors.Join(labelsErr, err)
}
