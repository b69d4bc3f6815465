package report

import (
	"fmt"
	"math"
	"slices"

	"ocena/internal/base/plain"
	"ocena/internal/engine/summary"
)

const (
	// listedCases is how many cases of one kind a terminal names, unless all are asked for.
	listedCases = 20
	// mostScores is how many scores get a column in a table.
	mostScores = 6
	cellWidth  = 80
	// longTable is how many rows a table has in Markdown, or in a terminal when it is asked for.
	longTable = 100
)

// Figures is a table that the terminal, Markdown and the pages all show. One without rows is not shown.
type Figures struct {
	// Title is in ocena's own words. The other texts may hold the user's.
	Title string
	Heads []string
	// A row's first cell names it.
	Rows  [][]Styled
	Notes []string
}

func (f *Figures) add(name string, cells ...Styled) {
	f.Rows = append(f.Rows, append([]Styled{Plain.Of(name)}, cells...))
}

func (f *Figures) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// First keeps at most n rows, and says which command has the rest.
func (f Figures) First(n int, command string) Figures {
	if more := len(f.Rows) - n; more > 0 {
		f.Rows = f.Rows[:n]
		f.Notes = slices.Clone(f.Notes)
		f.note("and %d more; see `%s`", more, command)
	}
	return f
}

// Mean shows a score with three decimals, and never rounds up to 1 or down to 0.
func Mean(value float64) string {
	const rounding = 1e-9
	if value > rounding && value < 1-rounding {
		value = min(max(value, 0.001), 0.999)
	}
	return fmt.Sprintf("%.3f", math.Abs(value))
}

// MeanInterval is "0.865 to 0.888".
func MeanInterval(bounds [2]float64) string { return Mean(bounds[0]) + " to " + Mean(bounds[1]) }

// scoreMean is a dash for a score that the cases do not have.
func scoreMean(score *summary.Score) Styled {
	switch {
	case score == nil:
		return Dim.Of("-")
	case score.Cases == 0:
		return Yellow.Of("not measured")
	case score.Missing > 0:
		return Yellow.Of(fmt.Sprintf("%s (%d missing)", Mean(score.Mean), score.Missing))
	}
	return Plain.Of(Mean(score.Mean))
}

// Figures writes a blank line and a table.
func (p *Printer) Figures(f Figures) {
	if len(f.Rows) == 0 {
		return
	}
	cell := func(text Styled) any { return text.Style.Of(plain.Clip(p.Secrets.Hide(text.Text), cellWidth)) }
	rows := make([][]any, 2+len(f.Rows))
	for _, head := range f.Heads {
		rows[1] = append(rows[1], cell(Dim.Of(head)))
	}
	for i, row := range f.Rows {
		for _, text := range row {
			rows[2+i] = append(rows[2+i], cell(text))
		}
	}
	p.Table(rows)
	for _, note := range f.Notes {
		p.Printf("%s\n", Dim.Of(note))
	}
}

// leftOut ends a list of cases that was cut short.
func (p *Printer) leftOut(cases int, command string) {
	if cases > 0 {
		p.Printf("%s\n", Dim.Of(fmt.Sprintf("and %s; see `%s`", plain.Count(cases, "more case"), command)))
	}
}

func (m *markdown) figures(f Figures) {
	if len(f.Rows) == 0 {
		return
	}
	rows := make([][]string, 1+len(f.Rows))
	for _, head := range f.Heads {
		rows[0] = append(rows[0], inCell.Replace(m.sentence(head)))
	}
	for i, row := range f.Rows {
		for _, cell := range row {
			rows[1+i] = append(rows[1+i], cell.Text)
		}
	}
	m.add("\n### %s\n", f.Title)
	m.table(rows, 0)
	for _, note := range f.Notes {
		m.add("\n- %s\n", m.sentence(note))
	}
}
