package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/engine/summary"
)

// The commonest causes each get one of these letters, and a colour.
const causeLetters = "ABCDE"

// grid is cases by runs.
type grid struct {
	Rows   []gridRow
	Legend []mark
	States []choice
	State  string
	Text   string
	Before string
	Pager  pager
}

type gridRow struct {
	ID, Href string
	// Cause is that of its latest run, if it has one.
	Cause   string
	State   mark
	Cells   []cell
	history []*summary.Case
}

// cell is empty where the run lacks the case.
type cell struct {
	mark
	Href, Title string
}

// The states of a case over the runs shown, most urgent first.
var (
	brokeState   = mark{"fail strong", "▼", "newly broken"}
	failingState = mark{"fail", "✕", "failing"}
	fixedState   = mark{"pass", "▲", "fixed"}
	passingState = mark{"muted", "", "passing"}
	absentState  = mark{"muted", "", "not run"}
	gridStates   = []mark{brokeState, flakyMark, failingState, errorMark, fixedState, passingState, absentState}
)

func gridOf(r *request, columns []column) grid {
	g := grid{State: r.query.Get("state"), Before: r.query.Get("before"), Text: strings.TrimSpace(r.query.Get("q"))}
	histories, causes := map[string][]*summary.Case{}, map[string]int{}
	for i, column := range columns {
		for j := range column.Summary.Cases {
			c := &column.Summary.Cases[j]
			if histories[c.ID] == nil {
				histories[c.ID] = make([]*summary.Case, len(columns))
			}
			histories[c.ID][i] = c
			if c.Failed > 0 && len(c.Worst().Causes) > 0 {
				causes[c.Worst().Causes[0]]++
			}
		}
	}
	var rows []gridRow
	counts, lower := map[string]int{}, strings.ToLower(g.Text)
	for id, history := range histories {
		if strings.Contains(strings.ToLower(id), lower) {
			row := gridRow{ID: id, State: stateOf(history, columns), history: history}
			counts[""]++
			counts[row.State.Word]++
			if g.State == "" || g.State == row.State.Word {
				rows = append(rows, row)
			}
		}
	}
	for _, state := range append([]mark{{}}, gridStates...) {
		if word := state.Word; counts[word] > 0 || word == g.State || word == "" {
			g.States = append(g.States, choice{Text: cmp.Or(word, "all"), Href: r.with("state", word) + "#cases", Count: counts[word], Current: word == g.State})
		}
	}
	slices.SortFunc(rows, func(a, b gridRow) int {
		if a.State != b.State {
			return slices.Index(gridStates, a.State) - slices.Index(gridStates, b.State)
		}
		return strings.Compare(a.ID, b.ID)
	})
	g.Rows, g.Pager = paged(r, rows)
	g.fill(columns, causes)
	return g
}

// stateOf calls a case flaky only on evidence: it both passed and failed in one
// run, or in two with nothing changed between them.
func stateOf(history []*summary.Case, columns []column) mark {
	passed := func(i int) bool { return i >= 0 && history[i] != nil && history[i].Passed == history[i].Trials }
	failed := func(i int) bool {
		return i >= 0 && history[i] != nil && history[i].Failed > 0 && history[i].Passed == 0
	}
	last := len(history) - 1
	if history[last] == nil || history[last].Tried() == 0 {
		return absentState
	}
	for i, c := range history {
		flipped := (passed(i-1) && failed(i)) || (failed(i-1) && passed(i))
		if (c != nil && c.Flaky()) || (flipped && alike(&columns[i-1], &columns[i])) {
			return flakyMark
		}
	}
	switch {
	case failed(last) && passed(last-1):
		return brokeState
	case failed(last):
		return failingState
	case !passed(last):
		return errorMark
	case slices.ContainsFunc(history, func(c *summary.Case) bool { return c != nil && c.Failed > 0 }):
		return fixedState
	}
	return passingState
}

// alike reports whether two neighbouring runs are known to have tested the same thing.
func alike(before, after *column) bool {
	return after.Changed == "" && after.GitSHA != "" && after.GitSHA == before.GitSHA && after.GitChanges == before.GitChanges
}

func (g *grid) fill(columns []column, causes map[string]int) {
	names := slices.SortedFunc(maps.Keys(causes), func(a, b string) int { return cmp.Or(causes[b]-causes[a], strings.Compare(a, b)) })
	lettered := map[string]mark{}
	for i, name := range names[:min(len(names), len(causeLetters))] {
		lettered[name] = mark{fmt.Sprintf("fail cause%d", i+1), causeLetters[i : i+1], name}
		g.Legend = append(g.Legend, lettered[name])
	}
	for i := range g.Rows {
		row := &g.Rows[i]
		row.Cells = make([]cell, len(columns))
		for j, c := range row.history {
			if c == nil {
				continue
			}
			worst := c.Worst()
			row.Href, row.Cause = trialLink(columns[j].ID, c.ID, worst.N), ""
			one := cell{caseMark(c), row.Href, fmt.Sprintf("%d/%d pass", c.Passed, c.Trials)}
			if len(worst.Causes) > 0 {
				row.Cause = worst.Causes[0]
				one.Title += ": " + strings.Join(worst.Causes[:min(3, len(worst.Causes))], ", ")
				if m, ok := lettered[worst.Causes[0]]; ok && worst.Outcome == ocena.Fail && !c.Flaky() {
					one.mark = m
				}
			}
			row.Cells[j] = one
		}
	}
}
