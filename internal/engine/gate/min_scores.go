package gate

import (
	"maps"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/engine/summary"
)

// minScores has a finding for each score with a bar that some case of the run has.
func (g *Gate) minScores(s *summary.Summary) (findings []Finding) {
	for _, name := range slices.Sorted(maps.Keys(g.MinScores)) {
		if f, scored := minScore(s, name, g.MinScores[name]); scored {
			findings = append(findings, f)
		}
	}
	return findings
}

// minScore takes the mean twice: with 0 for each trial that lacks the score, and with 1.
// A known failure is in neither, as for the pass rate.
func minScore(s *summary.Summary, name string, bar float64) (_ Finding, scored bool) {
	var worst, best, cases float64
	for i := range s.Cases {
		score := s.Cases[i].Score(name)
		trials := float64(len(score.Values) + score.Missing)
		if trials == 0 || s.Cases[i].KnownFailure != "" {
			continue
		}
		cases++
		for _, value := range score.Values {
			worst += value / trials
		}
		best += float64(score.Missing) / trials
	}
	if cases == 0 {
		return Finding{}, false
	}
	f := Finding{Kind: MinScore, Score: name, Rate: worst / cases, BestRate: (worst + best) / cases, Bar: bar}
	f.Exit = exitAgainst(bar, f.Rate, f.BestRate)
	return f, true
}

// leftToBar reports whether a trial failed only by scores whose mean has a bar, and whose
// own `min` nobody wrote. Were each trial held to those too, the bar could never matter.
func (g *Gate) leftToBar(c *ocena.Case, r *ocena.Result) bool {
	if r.Outcome != ocena.Fail || len(g.MinScores) == 0 {
		return false
	}
	scorers := c.Scorers()
	for _, cause := range r.Causes {
		kind, rest, _ := strings.Cut(cause, ":")
		name, _, _ := strings.Cut(rest, ":")
		_, hasBar := g.MinScores[name]
		if kind != "score" || !hasBar || scorers[name].Min != nil {
			return false
		}
	}
	return true
}
