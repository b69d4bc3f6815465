package summary

import (
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/stats"
)

// Measured tallies the counted trials that passed or failed. With checksOnly it
// is as if no judge had been asked: a trial that reached one passed its checks.
func (c *Case) Measured(checksOnly bool) stats.Tally {
	tally := stats.Tally{Passed: c.Passed, Trials: c.Passed + c.Failed}
	if !checksOnly {
		return tally
	}
	for i := range c.Counted {
		switch r := &c.Counted[i]; {
		case r.Outcome == ocena.Fail && slices.Contains(r.Layers, ocena.LayerJudge):
			tally.Passed++
		case r.Outcome == ocena.Error && len(r.Causes) > 0 && strings.HasPrefix(r.Causes[0], "judge:"):
			tally = tally.Add(stats.Tally{Passed: 1, Trials: 1})
		}
	}
	return tally
}
