package cli

import (
	"context"

	"ocena/internal/app"
	"ocena/internal/ui/report"
)

// estimate is --dry-run.
func (s *shell) estimate(ctx context.Context, jobs []*app.Job) error {
	estimates := make([]*report.Estimate, len(jobs))
	for i, job := range jobs {
		var err error
		if estimates[i], err = job.Estimate(ctx); err != nil {
			return err
		}
		if !s.json {
			s.out.Estimate(estimates[i])
		}
	}
	switch {
	case !s.json:
		return nil
	case len(estimates) == 1:
		return s.out.JSON(estimates[0])
	}
	return s.out.JSON(estimates)
}
