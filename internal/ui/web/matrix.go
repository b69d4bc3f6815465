package web

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/check"
	"ocena/internal/ui/report"
)

const (
	mostClasses = 100
	// shades is how many strengths of colour a cell may have.
	shades = 4
)

// matrix is a confusion matrix: a row for each expected label, and a column for each that was given.
type matrix struct {
	Labels []string
	Rows   []matrixRow
	// Other says that the last column holds the answers that have no column of their own.
	Other   bool
	LeftOut int
}

type matrixRow struct {
	Label string
	Cells []matrixCell
}

// matrixCell has no Text where no case belongs.
type matrixCell struct{ Class, Text, Title, Href string }

func matrixOf(labels *summary.Labels, href func(summary.Confusion) string) *matrix {
	m := new(matrix)
	m.Labels = first(mostConfusedFirst(labels), mostClasses, &m.LeftOut)
	places := map[string]int{}
	for i, label := range m.Labels {
		places[label] = i
		m.Rows = append(m.Rows, matrixRow{label, make([]matrixCell, len(m.Labels))})
		if class := labels.Classes[label]; class.Correct > 0 {
			m.Rows[i].Cells[i] = cellOf("pass", class.Correct, class.Support, label, label)
		}
	}
	others := make([]float64, len(m.Labels))
	for _, c := range labels.Confusions {
		row, hasRow := places[c.Expected]
		column, hasColumn := places[c.Predicted]
		switch {
		case hasRow && hasColumn:
			cell := cellOf("fail", c.Count, labels.Classes[c.Expected].Support, c.Expected, c.Predicted)
			cell.Href = href(c)
			m.Rows[row].Cells[column] = cell
		case hasRow:
			others[row] += c.Count
			m.Other = true
		}
	}
	for i := 0; m.Other && i < len(m.Rows); i++ {
		row := &m.Rows[i]
		var cell matrixCell
		if others[i] > 0 {
			cell = cellOf("fail", others[i], labels.Classes[row.Label].Support, row.Label, "something else")
		}
		row.Cells = append(row.Cells, cell)
	}
	return m
}

// mostConfusedFirst lists the expected labels so that the commonest confusions fall in the matrix's first corner,
// which is all that a small screen shows at once.
func mostConfusedFirst(labels *summary.Labels) (order []string) {
	placed := map[string]bool{}
	place := func(label string) {
		if !placed[label] && labels.Classes[label].Support > 0 {
			placed[label] = true
			order = append(order, label)
		}
	}
	for _, c := range labels.Confusions {
		place(c.Expected)
		place(c.Predicted)
	}
	for _, label := range slices.Sorted(maps.Keys(labels.Classes)) {
		place(label)
	}
	return order
}

// cellOf is shaded by its share of the row. The root keeps small shares apart.
func cellOf(class string, count, support float64, expected, given string) matrixCell {
	shade := min(shades, math.Ceil(shades*math.Sqrt(count/support)))
	return matrixCell{
		Class: fmt.Sprintf("%s shade%.0f", class, shade),
		Text:  report.Cases(count),
		Title: fmt.Sprintf("expected %s, given %s: %s of %s",
			expected, given, report.Cases(count), report.Cases(support)),
	}
}

// confusion selects the cases of one cell.
type confusion struct{ Score, Expected, Given string }

func (f confusion) in(c *summary.Case) bool {
	return slices.ContainsFunc(c.Counted, func(r ocena.Result) bool {
		score := r.Score(f.Score)
		return score != nil && check.LabelKey(score.Expected) == check.LabelKey(f.Expected) &&
			check.LabelKey(score.Given) == check.LabelKey(f.Given)
	})
}
