package report

import (
	"fmt"
	"slices"
	"strings"

	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// History writes one table for each series of comparable runs, full runs first.
// The runs come newest first, and changes has what changed before each, by its id.
func (p *Printer) History(runs []*summary.Run, changes map[string][]string) {
	type key struct{ agent, label string }
	var order []key
	series := map[key][]*summary.Run{}
	for _, r := range runs {
		k := key{r.Agent, r.Label}
		if series[k] == nil {
			order = append(order, k)
		}
		series[k] = append(series[k], r)
	}
	slices.SortStableFunc(order, func(a, b key) int { return min(1, len(a.label)) - min(1, len(b.label)) })
	for i, k := range order {
		if i > 0 {
			p.Printf("\n")
		}
		p.Printf("%s\n", Bold.Of(Series(series[k][0].Run)))
		p.Table(historyRows(series[k], changes))
	}
}

// Series names the runs that are comparable with this one.
func Series(run *store.Run) string {
	if run.Label == "" {
		return "agent " + run.Agent + ", full runs"
	}
	return "agent " + run.Agent + ", " + run.Label
}

func historyRows(runs []*summary.Run, changes map[string][]string) [][]any {
	var heads []any
	for _, head := range []string{"run", "sha", "model", "score", "interval", "errors", "change", "gate", "changed"} {
		heads = append(heads, Dim.Of(head))
	}
	rows := [][]any{heads}
	for i, r := range runs {
		var step string
		if i+1 < len(runs) {
			before := runs[i+1]
			step = fmt.Sprintf("%+.1f", 100*(r.Summary.PassRate-before.Summary.PassRate))
		}
		changed := strings.Join(changes[r.ID], ", ")
		rows = append(rows, []any{r.ID, Commit(r.Run), r.AgentModel, Score(r.Summary), Interval(r.Summary.CI95), r.Summary.Errors, step, Gate(r.Run), changed})
	}
	return rows
}
