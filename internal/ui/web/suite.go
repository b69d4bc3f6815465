package web

import (
	"errors"
	"strings"

	"ocena/internal/engine/project"
	"ocena/internal/tools/health"
)

// casesPerFinding are named until the finding is opened on its own.
const casesPerFinding = 6

type suiteView struct {
	*health.Report
	Shown []finding
	// Only is set where one finding is shown, with all its cases.
	Only  bool
	Pager pager
	// Problem is why the cases could not be read.
	Problem string
}

type finding struct {
	health.Finding
	Title string
	More  int
}

func suitePage(r *request) (*view, error) {
	report, err := health.Check(r.ctx, r.project, health.Options{})
	v := &suiteView{Report: report, Only: r.query.Has("finding")}
	page := &view{template: "suite", title: "Suite", data: v}
	if errors.Is(err, project.ErrNoRuns) {
		return nil, err
	} else if err != nil {
		v.Problem = err.Error()
		return page, nil //nolint:nilerr // the page shows it, and still leads to the drafts
	}
	for _, f := range report.Findings {
		shown := finding{Finding: f, Title: strings.ReplaceAll(string(f.Kind), "_", " ")}
		switch {
		case !v.Only:
			shown.Cases = first(f.Cases, casesPerFinding, &shown.More)
		case string(f.Kind) == r.query.Get("finding"):
			shown.Cases, v.Pager = paged(r, f.Cases)
		default:
			continue
		}
		v.Shown = append(v.Shown, shown)
	}
	return page, nil
}
