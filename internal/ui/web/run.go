package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/engine/baseline"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
	"ocena/internal/ui/report"
)

const (
	shownCauses   = 6
	foldedCauses  = 100
	casesPerCause = 4
	marksPerCase  = 10
	mostOptions   = 200
)

// runView is one run, on a page or in a saved file.
type runView struct {
	*summary.Run
	Facts []report.Fact
	// Live is a run that has not ended: under way, or cut off.
	Live bool
	Done summary.Counts
	// Causes are the commonest, and Rarer are folded away.
	Causes, Rarer []*cause
	MoreCauses    int
	Rows          []caseRow
	Breakdown     breakdown

	// A saved file has none of these.
	Served        bool
	Before        *store.Run
	Changed       []string
	Outcomes      []choice
	Tags, ByCause []choice
	Outcome, Text string
	Confusion     confusion
	Filtered      bool
	Pager         pager
}

// cause is the cases that failed, or went unmeasured, for one reason.
type cause struct {
	mark
	// Rate and Criterion are set in a scan.
	Rate, Criterion string

	Name, Example, Evidence, Href, Share string
	Trials, CaseCount                    int
	Cases                                []choice
	last                                 string
}

// More counts the cases that are not named.
func (c *cause) More() int { return c.CaseCount - len(c.Cases) }

type caseRow struct {
	*summary.Case
	Mark   mark
	Href   string
	Marks  []trialMark
	Reason string
}

// hrefs gives a trial's link, or "" where its transcript is not at hand.
type hrefs func(caseID string, n int) string

func viewRun(r *summary.Run, href hrefs, cases filters) *runView {
	v := &runView{Run: r, Live: r.Gate == nil && !r.Finished(), Done: r.Summary.Counts}
	if v.Live {
		v.Done.Trials, v.Done.Errors = v.Done.Trials-r.Summary.NotRun, v.Done.Errors-r.Summary.NotRun
	} else {
		// The heading gives the trials, the interval and the gate, and the breakdown has tables.
		elsewhere := []string{"gate", "interval", report.ConfusedTopic, report.FieldsTopic, report.ChecksTopic}
		v.Facts = slices.DeleteFunc(report.Facts(r), func(f report.Fact) bool {
			return slices.Contains(elsewhere, f.Topic) || (f.Topic == "trials" && r.Summary.Confirmations == 0)
		})
		v.Breakdown = breakDown(r, href, cases)
	}
	byName := map[string]*cause{}
	for i := range r.Summary.Cases {
		for _, result := range r.Summary.Cases[i].Counted {
			for _, name := range result.Causes {
				if v.waiting(&result) {
					continue
				}
				c := byName[name]
				if c == nil {
					c = &cause{mark: markOf(result.Outcome), Name: name, Evidence: r.Evidence[name]}
					byName[name] = c
					v.Causes = append(v.Causes, c)
				}
				c.add(&result, href)
			}
		}
	}
	for _, scanned := range r.Causes {
		if c := byName[scanned.Cause]; c != nil && !v.Live {
			c.Rate, c.Criterion = report.CauseRate(scanned), scanned.Criterion
			c.Example = scanned.Examples[0].Reason
		}
	}
	slices.SortStableFunc(v.Causes, func(a, b *cause) int { return b.Trials - a.Trials })
	return v
}

func (c *cause) add(result *ocena.Result, href hrefs) {
	// With several causes, a trial's reason may be about another.
	c.Trials++
	if c.Example == "" && len(result.Causes) == 1 {
		c.Example = result.Reason
	}
	if c.CaseCount > 0 && c.last == result.CaseID {
		return
	}
	c.CaseCount++
	c.last = result.CaseID
	if len(c.Cases) < casesPerCause {
		c.Cases = append(c.Cases, choice{Text: result.CaseID, Href: href(result.CaseID, result.N)})
	}
}

func notRun(r *ocena.Result) bool { return slices.Contains(r.Causes, summary.CauseNotRun) }

// waiting tells a trial that is still to come from one that never will.
func (v *runView) waiting(r *ocena.Result) bool { return v.Live && notRun(r) }

func (v *runView) markOf(c *summary.Case) mark {
	if v.waiting(c.Worst()) {
		return waitingMark
	}
	return caseMark(c)
}

// ordered puts the cases that need a look first.
func (v *runView) ordered() []*summary.Case {
	var groups [6][]*summary.Case
	for i := range v.Summary.Cases {
		c := &v.Summary.Cases[i]
		rank := slices.Index([]mark{failMark, flakyMark, errorMark, passMark, waitingMark, skippedMark}, v.markOf(c))
		groups[rank] = append(groups[rank], c)
	}
	return slices.Concat(groups[:]...)
}

func (v *runView) list(cases []*summary.Case, href hrefs) {
	for _, c := range v.Causes {
		c.Share = share(c.Trials, v.Causes[0].Trials)
	}
	if len(v.Causes) > shownCauses {
		v.Causes, v.Rarer = v.Causes[:shownCauses], first(v.Causes[shownCauses:], foldedCauses, &v.MoreCauses)
	}
	for _, c := range cases {
		worst := c.Worst()
		row := caseRow{Case: c, Mark: v.markOf(c)}
		if !notRun(worst) {
			row.Href = href(c.ID, worst.N)
		}
		if worst.Outcome != ocena.Pass && !v.waiting(worst) {
			row.Reason = strings.TrimPrefix(report.Why(worst), ocena.ByChecks+": ")
		}
		for _, result := range c.Counted[:min(len(c.Counted), marksPerCase)] {
			m := trialMark{mark: markOf(result.Outcome), N: result.N}
			if v.waiting(&result) {
				m.mark = waitingMark
			} else if !notRun(&result) {
				m.Href = href(c.ID, result.N)
			}
			row.Marks = append(row.Marks, m)
		}
		v.Rows = append(v.Rows, row)
	}
}

// has reports whether a case belongs under an outcome's filter.
func (v *runView) has(c *summary.Case, outcome string) bool {
	switch outcome {
	case "fail":
		return c.Failed > 0
	case "error":
		return slices.ContainsFunc(c.Counted, func(r ocena.Result) bool { return r.Outcome == ocena.Error && !v.waiting(&r) })
	}
	return outcome == "" || v.markOf(c).Word == outcome
}

func hasCause(c *summary.Case, name string) bool {
	return slices.ContainsFunc(c.Counted, func(r ocena.Result) bool { return slices.Contains(r.Causes, name) })
}

// mentions searches what a list holds of a case. Transcripts are not read.
func mentions(c *summary.Case, lower string) bool {
	texts := append([]string{c.ID, c.Input, c.Note}, c.Tags...)
	for i := range c.Turns {
		texts = append(texts, c.Turns[i].Input)
	}
	for _, result := range c.Counted {
		texts = append(append(texts, result.Reason), result.Causes...)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), lower) })
}

// filter offers the filters, and applies those that the request sets.
func (v *runView) filter(r *request) []*summary.Case {
	tag, causeName := r.query.Get("tag"), r.query.Get("cause")
	v.Outcome, v.Text = r.query.Get("outcome"), strings.TrimSpace(r.query.Get("q"))
	v.Confusion = confusion{r.query.Get("score"), r.query.Get("expected"), r.query.Get("given")}
	v.Filtered = tag+causeName+v.Outcome+v.Text+v.Confusion.Score != ""
	cases, tags := v.ordered(), map[string]int{}
	for _, c := range cases {
		for _, name := range c.Tags {
			tags[name]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		if len(v.Tags) < mostOptions || name == tag {
			v.Tags = append(v.Tags, choice{Value: name, Count: tags[name], Current: name == tag})
		}
	}
	for _, c := range v.Causes {
		if len(v.ByCause) < mostOptions || c.Name == causeName {
			c.Href = link("/run", "id", v.ID, "cause", c.Name) + "#cases"
			v.ByCause = append(v.ByCause, choice{Value: c.Name, Count: c.CaseCount, Current: c.Name == causeName})
		}
	}
	lower := strings.ToLower(v.Text)
	cases = slices.DeleteFunc(cases, func(c *summary.Case) bool {
		return (tag != "" && !slices.Contains(c.Tags, tag)) || (causeName != "" && !hasCause(c, causeName)) || (lower != "" && !mentions(c, lower))
	})
	if v.Confusion.Score != "" {
		cases = slices.DeleteFunc(cases, func(c *summary.Case) bool { return !v.Confusion.in(c) })
	}
	for _, outcome := range []string{"", "fail", "flaky", "error", "pass", "skipped", "waiting"} {
		option := choice{Text: cmp.Or(outcome, "all"), Href: r.with("outcome", outcome) + "#cases", Current: outcome == v.Outcome}
		for _, c := range cases {
			if v.has(c, outcome) {
				option.Count++
			}
		}
		if option.Count > 0 || option.Current || outcome == "" {
			v.Outcomes = append(v.Outcomes, option)
		}
	}
	return slices.DeleteFunc(cases, func(c *summary.Case) bool { return !v.has(c, v.Outcome) })
}

func runPage(r *request) (*view, error) {
	run, err := r.run("id")
	if err != nil {
		return nil, err
	}
	figures, err := summary.Read(r.ctx, run)
	if err != nil {
		return nil, err
	}
	href := func(caseID string, n int) string { return trialLink(run.ID, caseID, n) }
	filtered := func(pairs ...any) string { return link("/run", append([]any{"id", run.ID}, pairs...)...) + "#cases" }
	v := viewRun(figures, href, filtered)
	cases, pager := paged(r, v.filter(r))
	v.Served, v.Pager = true, pager
	v.list(cases, href)
	v.Before, err = r.previous(run)
	if v.Before != nil && !v.Live {
		v.Changed, err = baseline.ChangedSince(r.ctx, run, v.Before)
	}
	return &view{template: "run", title: "Run " + run.ID, data: v}, err
}
