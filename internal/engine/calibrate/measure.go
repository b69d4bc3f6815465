package calibrate

import (
	"context"
	"errors"
	"fmt"

	"ocena/internal/base/budget"
	"ocena/internal/base/config"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/models"
	"ocena/internal/engine/project"
)

// Options are the limits of a command that measures judges.
type Options struct {
	// Budget is in US dollars.
	Budget      *float64
	Concurrency int
	NoCache     bool
	Progress    models.Progress
}

func (o Options) newPool(ctx context.Context, p *project.Project) (*models.Pool, error) {
	settings, err := p.Settings()
	if err != nil {
		return nil, err
	}
	db, err := p.Store(ctx)
	if err != nil {
		return nil, err
	}
	opts := models.Options{
		Store: db, Prices: settings.Prices, Concurrency: o.Concurrency, NoCache: o.NoCache, Progress: o.Progress,
	}
	if o.Budget != nil {
		opts.Budget = budget.New(*o.Budget)
	}
	return models.NewPool(opts), nil
}

// ladderOf lists the project's judges, or the one that is named.
func ladderOf(p *project.Project, name string) ([]config.Model, error) {
	settings, err := p.Settings()
	if err != nil {
		return nil, err
	}
	return models.Ladder(settings, name)
}

func newPanel(ctx context.Context, pool *models.Pool, ladder []config.Model) (*Panel, error) {
	cheap, strict, err := pool.Judges(ctx, ladder)
	if err != nil {
		return nil, err
	}
	return &Panel{Cheap: cheap, Strict: strict, Secrets: pool.Store.Secrets}, nil
}

// notMeasured words the error of a measurement that was stopped.
func notMeasured(err error) error {
	if errors.Is(err, budget.ErrSpent) {
		err = fmt.Errorf("%w; try again with a larger --budget", err)
	}
	return gate.NotMeasured(fmt.Errorf("not measured: %w", err))
}
