package report

import (
	"fmt"
	"slices"
	"strings"

	"ocena/internal/base/plain"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// History writes one table for each series of comparable runs, full runs first.
// The runs come newest first, and changes has what changed before each, by its id.
func (p *Printer) History(runs []*summary.Run, changes map[string][]string) {
	p.eachSeries(runs, func(series []*summary.Run) { p.Table(historyRows(series, changes)) })
}

// HistoryBy writes, for each series, the pass rate of each "tag" or "check" in each run.
func (p *Printer) HistoryBy(runs []*summary.Run, by string) {
	p.eachSeries(runs, func(series []*summary.Run) {
		f := ratesByRun(series, by)
		if f.Rows == nil {
			p.Printf("The newest run has no %s.\n", by)
		}
		p.Figures(f.First(longTable, "--json"))
	})
}

// ratesByRun has a row for each tag or check of the newest run, weakest first.
func ratesByRun(series []*summary.Run, by string) Figures {
	f := Figures{Heads: []string{by}}
	rates := make([]map[string]*summary.Rate, len(series))
	for i, r := range series {
		f.Heads = append(f.Heads, Commit(r.Run))
		rates[i] = r.Summary.ByCheck
		if by == "tag" {
			rates[i] = map[string]*summary.Rate{}
			for name, tag := range r.Summary.ByTag {
				rates[i][name] = &tag.Rate
			}
		}
	}
	for _, name := range lowestFirst(rates[0], rateOf) {
		cells := make([]Styled, len(series))
		for i := range series {
			cells[i] = Dim.Of("-")
			if rate := rates[i][name]; rate != nil {
				cells[i] = Plain.Of(plain.Percent(rate.PassRate))
			}
		}
		f.add(name, cells...)
	}
	f.note("pass rates by commit, the newest run first")
	return f
}

func (p *Printer) eachSeries(runs []*summary.Run, write func(series []*summary.Run)) {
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
		write(series[k])
	}
}

// Series names the runs that are comparable with this one.
func Series(run *store.Run) string {
	if run.Agent == store.Traffic && strings.HasPrefix(run.Label, "scan ") {
		return run.Label
	}
	if run.Label == "" {
		return "agent " + run.Agent + ", full runs"
	}
	return "agent " + run.Agent + ", " + run.Label
}

func historyRows(runs []*summary.Run, changes map[string][]string) [][]any {
	scores := scoreColumns(runs[0].Summary)
	var heads []any
	for _, head := range slices.Concat([]string{"run", "sha", "model", "passed", "interval"}, scores,
		[]string{"errors", "change", "gate", "changed"}) {
		heads = append(heads, Dim.Of(head))
	}
	rows := [][]any{heads}
	for i, r := range runs {
		var step string
		if i+1 < len(runs) {
			before := runs[i+1]
			step = fmt.Sprintf("%+.1f", 100*(r.Summary.PassRate-before.Summary.PassRate))
		}
		row := []any{r.ID, Commit(r.Run), r.AgentModel, Score(r.Summary), Interval(r.Summary.CI95)}
		for _, name := range scores {
			row = append(row, scoreWithInterval(r.Summary.Scores[name]))
		}
		rows = append(rows, append(row, r.Summary.Errors, step, Gate(r.Run), strings.Join(changes[r.ID], ", ")))
	}
	return rows
}

func scoreWithInterval(score *summary.Score) Styled {
	mean := scoreMean(score)
	if score != nil && score.Cases > 0 {
		mean.Text += " (" + MeanInterval(score.CI95) + ")"
	}
	return mean
}
