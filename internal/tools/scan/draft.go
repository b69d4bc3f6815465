package scan

import (
	"context"
	"fmt"
	"strings"

	"ocena"
	"ocena/internal/engine/run"
	"ocena/internal/engine/summary"
	"ocena/internal/tools/importer"
	"ocena/internal/tools/importer/drafts"
)

func (s *Scan) draft(ctx context.Context, result *run.Result) (*drafts.Report, error) {
	settings, err := s.project.Settings()
	if err != nil {
		return nil, err
	}
	each := func(take func(drafts.Graded) error) error {
		for i := 0; i < len(result.Summary.Cases) && result.Summary.Failed > 0; i++ {
			c := &result.Summary.Cases[i]
			if c.Errors > 0 {
				continue
			}
			trial, err := result.Store().TrialWithoutBodies(ctx, result.Run.Run, c.ID, 1)
			if err != nil {
				return err
			}
			if err := take(s.graded(c, trial, settings.Traffic)); err != nil {
				return err
			}
		}
		return nil
	}
	graded := drafts.Scan{Traces: each, Limit: s.options.Limit, Tags: s.options.Tags}
	report, err := importer.Failures(ctx, s.project, graded)
	if err != nil {
		return nil, fmt.Errorf("--draft: %w", err)
	}
	return report, nil
}

// graded has the checks as the settings word them: the agent under test will say what it says, not a stand-in.
func (s *Scan) graded(c *summary.Case, trial *ocena.Trial, checks *ocena.Checks) drafts.Graded {
	source := &ocena.Source{From: s.options.From, Ref: strings.TrimPrefix(c.ID, run.HiddenID)}
	g := drafts.Graded{Case: &ocena.Case{Context: c.Context, Checks: *checks, Source: source}, Verdicts: trial.Verdicts}
	if trial.Transcript == nil {
		return g
	}
	last := len(trial.Transcript.Turns) - 1
	for _, turn := range trial.Transcript.Turns[:last] {
		g.Earlier = append(g.Earlier, turn.Input)
	}
	g.Transcript = &ocena.Transcript{Turns: trial.Transcript.Turns[last:]}
	for i := range g.Verdicts {
		g.Verdicts[i].Turn = 0
	}
	return g
}
