package report

import (
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// Past alikeErrors cases with one error, they share a line.
const (
	alikeErrors   = 3
	evidenceLines = 12
)

// Run writes a run's summary: its score, what failed and why, and the gate.
func (p *Printer) Run(r *summary.Run) {
	if r.Kind == store.KindScan {
		p.scan(r)
		return
	}
	p.headline(r)
	if tags := WorstTags(r, summaryTags); worthBreakingDown(r.Summary) && tags.Rows != nil {
		p.Figures(tags)
		if r.Summary.Failed+r.Summary.Errors > 0 {
			p.Printf("\n")
		}
	}
	p.failures(r, anyCase)
	p.errors(r)
	p.facts(r)
}

func (p *Printer) facts(r *summary.Run) {
	p.Printf("\n")
	for _, fact := range Facts(r) {
		p.Printf("%s %s\n", Dim.Of(fmt.Sprintf("%-9s", fact.Topic)), fact.Style.Of(fact.Text))
	}
}

func (p *Printer) headline(r *summary.Run) {
	p.Printf("run %s  sha %s  model %s  %s", When(r.Run), Commit(r.Run), r.AgentModel, Bold.Of(Score(r.Summary)))
	if r.Label != "" {
		p.Printf("  [%s]", r.Label)
	}
	p.Printf("\n")
}

// Cases lists every case with its outcome.
func (p *Printer) Cases(s *summary.Summary) {
	rows := [][]any{{}}
	for i := range s.Cases {
		c := &s.Cases[i]
		rows = append(rows, []any{Mark(c.Worst().Outcome), c.ID, fmt.Sprintf("%d/%d", c.Passed, c.Trials), strings.Join(c.Worst().Causes, ", ")})
	}
	p.Table(rows)
}

func anyCase(*summary.Case) bool { return true }

func (p *Printer) failures(r *summary.Run, wanted func(*summary.Case) bool) {
	all := failureRows(r, wanted)
	rows := all
	if !p.All {
		rows = all[:min(len(all), listedCases)]
	}
	p.marked(ocena.Fail, rows, "")
	p.leftOut(len(all)-len(rows), showAll(r))
}

func showAll(r *summary.Run) string { return "ocena show " + r.ID + " --all" }

// failureRows has each failing case and why it fails. What weighs most comes first, since a long list is cut.
func failureRows(r *summary.Run, wanted func(*summary.Case) bool) [][2]string {
	s, excused := r.Summary, Excused(r.Run)
	var mustPass, fresh, old [][2]string
	for i := range s.Cases {
		c := &s.Cases[i]
		if c.Failed == 0 || !wanted(c) {
			continue
		}
		why := Why(c.Worst())
		if c.Trials > 1 {
			why += fmt.Sprintf("  (%d/%d pass)", c.Passed, c.Trials)
		}
		if c.KnownFailure != "" {
			why += "  (known failure: " + c.KnownFailure + ")"
		}
		if excused[c.ID] != "" {
			why += "  (excused)"
		}
		switch row := [2]string{c.ID, why}; {
		case excused[c.ID] != "", c.KnownFailure != "":
			old = append(old, row)
		case c.MustPass:
			mustPass = append(mustPass, row)
		default:
			fresh = append(fresh, row)
		}
	}
	return slices.Concat(mustPass, fresh, old)
}

// marked writes rows of a name and a reason, behind an outcome. Evidence goes
// under the first, whose it is.
func (p *Printer) marked(outcome ocena.Outcome, rows [][2]string, evidence string) {
	width := 0
	for _, row := range rows {
		width = min(60, max(width, len([]rune(row[0]))))
	}
	for i, row := range rows {
		p.Printf("%s %-*s  %s\n", Mark(outcome), width, row[0], row[1])
		if i == 0 && evidence != "" {
			p.Block("      | ", tail(evidence))
		}
	}
}

// errorGroup is the cases that met one kind of error, each with its first reason.
type errorGroup struct {
	rows     [][2]string
	evidence string
}

func errorGroups(r *summary.Run) []*errorGroup {
	var groups []*errorGroup
	byCause := map[string]*errorGroup{}
	for i := range r.Summary.Cases {
		for j := range r.Summary.Cases[i].Counted {
			result := &r.Summary.Cases[i].Counted[j]
			if result.Outcome != ocena.Error {
				continue
			}
			cause := strings.Join(result.Causes, ", ")
			if byCause[cause] == nil {
				byCause[cause] = &errorGroup{evidence: r.Evidence[cause]}
				groups = append(groups, byCause[cause])
			}
			if g := byCause[cause]; len(g.rows) == 0 || g.rows[len(g.rows)-1][0] != result.CaseID {
				g.rows = append(g.rows, [2]string{result.CaseID, Why(result)})
			}
		}
	}
	return groups
}

func (p *Printer) errors(r *summary.Run) {
	for _, g := range errorGroups(r) {
		if len(g.rows) <= alikeErrors {
			p.marked(ocena.Error, g.rows, g.evidence)
			continue
		}
		ids, differ := make([]string, len(g.rows)), ""
		for i, row := range g.rows {
			if ids[i] = row[0]; row[1] != g.rows[0][1] {
				differ = "  (their reasons differ; the first's is shown)"
			}
		}
		p.marked(ocena.Error, [][2]string{{plain.Count(len(ids), "case"), g.rows[0][1]}}, g.evidence)
		p.Printf("      %s%s\n", plain.List(ids), differ)
	}
}

// tail keeps the end of long evidence, where a traceback has its point.
func tail(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > evidenceLines {
		lines = append([]string{"…"}, lines[len(lines)-evidenceLines:]...)
	}
	for i, line := range lines {
		lines[i] = plain.Clip(line, 300)
	}
	return strings.Join(lines, "\n")
}
