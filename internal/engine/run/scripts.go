package run

import (
	"context"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/engine/source"
	"ocena/internal/parts/check"
	"ocena/internal/parts/fingerprint"
)

// fingerprintScripts records the programs that grade the cases, so that a regrade knows which have changed.
func (s *Spec) fingerprintScripts() {
	s.run.Scripts = map[string]string{}
	for i := range s.cases {
		for _, argv := range check.Scripts(&s.cases[i]) {
			if name := check.ScriptCriterion(argv); s.run.Scripts[name] == "" {
				s.run.Scripts[name] = fingerprint.Sources(s.project.Dir, strings.Fields(strings.Join(argv, " "))...)
			}
		}
	}
}

// keptVerdicts gives a regrade the parent's verdicts of the scripts that have
// not changed. Run again, a script that reads files would see what the last trial left.
func (s *Spec) keptVerdicts(parent *source.Stored) func(context.Context, *ocena.Case, int) ([]ocena.Verdict, error) {
	return func(ctx context.Context, c *ocena.Case, n int) ([]ocena.Verdict, error) {
		if check.Scripts(c) == nil {
			return nil, nil
		}
		trial, err := parent.Trial(ctx, c, n)
		if err != nil {
			return nil, err
		}
		then, now := check.Definitions(parent.Case(c.ID)), check.Definitions(c)
		return slices.DeleteFunc(trial.Verdicts, func(v ocena.Verdict) bool {
			sources := s.run.Scripts[v.Criterion]
			sameCheck := slices.ContainsFunc(now, func(d check.Definition) bool {
				return d.Criterion == v.Criterion && d.Turn == v.Turn && slices.Contains(then, d)
			})
			return sources == "" || sources != parent.Run.Scripts[v.Criterion] || !sameCheck || v.Outcome == ocena.Error
		}), nil
	}
}
