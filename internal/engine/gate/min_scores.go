package gate

import (
	"maps"
	"slices"

	"ocena"
	"ocena/internal/base/stats"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/check"
)

// minScores has a finding for each score with a bar that some case of the run has.
func (g *Gate) minScores(s *summary.Summary) (findings []Finding) {
	for _, name := range slices.Sorted(maps.Keys(g.MinScores)) {
		if s.Scores[name] != nil {
			findings = append(findings, minScore(s, name, g.MinScores[name]))
		}
	}
	return findings
}

// minScore takes the mean twice: with 0 for each trial that lacks the score, and with 1.
// A known failure is in neither, as for the pass rate.
func minScore(s *summary.Summary, name string, bar float64) Finding {
	var worst, best stats.Mean
	for i := range s.Cases {
		score := s.Cases[i].Score(name)
		if score.Trials() > 0 && s.Cases[i].KnownFailure == "" {
			lowest, highest := score.Bounds()
			worst.Add(lowest)
			best.Add(highest)
		}
	}
	if worst.N == 0 {
		return Finding{Kind: ScoreUncounted, Exit: Undecided, Score: name}
	}
	f := Finding{Kind: MinScore, Score: name, Rate: worst.Value(), BestRate: best.Value(), Bar: bar}
	f.Exit = exitAgainst(bar, f.Rate, f.BestRate)
	return f
}

// failureStands reports whether a trial failed by anything that is not left to a score's mean.
func (g *Gate) failureStands(c *ocena.Case, r *ocena.Result) bool {
	stands := func(cause string) bool { return !check.LeftToMean(c, cause, g.MinScores) }
	return r.Outcome == ocena.Fail && (len(r.Causes) == 0 || slices.ContainsFunc(r.Causes, stands))
}

// leftToMean reports whether a case failed, and none of its failures stands.
func (g *Gate) leftToMean(c *summary.Case) bool {
	stands := func(r ocena.Result) bool { return g.failureStands(c.Case, &r) }
	return c.Failed > 0 && !slices.ContainsFunc(c.Counted, stands)
}

// excusedByMean lists the cases whose failures the plain gate lets through, as the means hold.
func (g *Gate) excusedByMean(facts Facts, findings []Finding) []string {
	tooLow := func(f Finding) bool { return f.Score != "" && f.Exit != Holds }
	if g.Baseline != nil || g.MinPassRate != nil || g.Accepting || slices.ContainsFunc(findings, tooLow) {
		return nil
	}
	return idsWhere(facts.Summary, func(c *summary.Case) bool {
		return g.leftToMean(c) && !c.MustPass && c.KnownFailure == "" && !erredBesideFailure(c, facts.Verdicts)
	})
}
