package web

import (
	"ocena/internal/engine/summary"
	"ocena/internal/ui/report"
)

const (
	mostTableRows = 500
	mostListed    = 100
	// mostScores bounds the scores that get a chart, or tables of their own.
	mostScores = 12
)

// table is a report.Figures on a page.
type table struct {
	Title string
	Heads []string
	Rows  []tableRow
	Notes []string
}

type tableRow struct {
	Name, Href string
	Cells      []mark
}

// tableOf is nil without rows. href gives the link of the row at an index, and may be nil.
func tableOf(f report.Figures, href func(i int) string) *table {
	if f.Rows == nil {
		return nil
	}
	t := &table{Title: f.Title, Heads: f.Heads, Notes: f.Notes}
	for i, cells := range f.Rows {
		row := tableRow{Name: cells[0].Text}
		if href != nil {
			row.Href = href(i)
		}
		for _, cell := range cells[1:] {
			m := styled(cell)
			if cell.Style == report.Dim {
				m.Class = "muted"
			}
			row.Cells = append(row.Cells, m)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// breakdown is a run's rates by tag and by check, and where its scores were lost.
type breakdown struct {
	Tags, Checks, Lowest *table
	Scores               []scoreView
}

type scoreView struct {
	Name                        string
	Confusions, Classes, Fields *table
	Matrix                      *matrix
}

// filters gives the link to a run's cases with some parameters, or "" in a saved file.
type filters func(pairs ...any) string

func breakDown(r *summary.Run, href hrefs, cases filters) breakdown {
	s := r.Summary
	tags := report.WorstTags(r, mostTableRows)
	b := breakdown{Tags: tableOf(tags, func(i int) string { return cases("tag", tags.Rows[i][0].Text) })}
	if len(s.ByCheck) > 1 {
		b.Checks = tableOf(report.Checks(s).First(mostTableRows, report.ShowBy(r.ID, "check")), nil)
	}
	onlyLabels := true
	for _, name := range s.ScoreNames() {
		score := s.Scores[name]
		onlyLabels = onlyLabels && score.Labels != nil
		if len(b.Scores) < mostScores && (score.Labels != nil || score.Fields != nil) {
			b.Scores = append(b.Scores, viewScore(r.ID, name, score, cases))
		}
	}
	// A label is right or wrong, which the list of cases shows.
	if !onlyLabels {
		lowest := report.LowestCases(s).First(mostListed, report.ShowBy(r.ID, "case")+" --all")
		b.Lowest = tableOf(lowest, func(i int) string { return href(lowest.Rows[i][0].Text, 1) })
	}
	return b
}

func viewScore(runID, name string, score *summary.Score, cases filters) scoreView {
	v := scoreView{Name: name}
	v.Fields = tableOf(report.Fields(name, score).First(mostTableRows, report.ShowBy(runID, "field")), nil)
	if score.Labels == nil {
		return v
	}
	confused := func(c summary.Confusion) string {
		return cases("score", name, "expected", c.Expected, "given", c.Predicted)
	}
	confusions := report.Confusions(name, score).First(mostListed, report.ShowBy(runID, "confusion"))
	v.Confusions = tableOf(confusions, func(i int) string { return confused(score.Confusions[i]) })
	v.Classes = tableOf(report.Classes(name, score).First(mostTableRows, report.ShowBy(runID, "class")), nil)
	v.Matrix = matrixOf(score.Labels, confused)
	return v
}
