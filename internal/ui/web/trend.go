package web

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"ocena"
	"ocena/internal/engine/baseline"
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
	"ocena/internal/ui/report"
)

const (
	shownSeries = 4
	mostSeries  = 50
	// An axis has room for about this many commits.
	axisLabels = 12
)

type trendView struct {
	Like               *store.Run
	Series, MoreSeries []choice
	// Unfinished is the series' newest run, if that is not in the trend yet.
	Unfinished     *store.Run
	Latest, Before *summary.Run
	Step           string
	Columns        []column
	Rate           chart
	Scores         []chart
	Figures        []chart
	Grid           grid
	Ages           ages
}

// column is one run of the trend.
type column struct {
	*summary.Run
	Href string
	// Name is the commit, with a + for uncommitted changes.
	Name string
	// Changed lists what differs from the run before, and Initials abbreviates it.
	Changed, Initials string
	// X is the run's place, and Edge the place between it and the run before.
	X, Edge string
	// Labelled runs are named on the axis, and Minor ones only on a wide screen.
	Labelled, Minor bool
}

func trendPage(r *request) (*view, error) {
	s, err := r.project.ExistingStore(r.ctx)
	if err != nil {
		return nil, err
	}
	all, err := s.Series(r.ctx, mostSeries)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, project.ErrNoRuns
	}
	v := &trendView{Like: &store.Run{Agent: all[0].Agent, Label: all[0].Label}}
	if r.query.Get("agent") != "" {
		v.Like = &store.Run{Agent: r.query.Get("agent"), Label: r.query.Get("label")}
	}
	v.offer(all)
	newest, err := s.Newest(r.ctx, store.Filter{Like: v.Like})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", report.Series(v.Like), err)
	}
	if !newest.Finished() {
		v.Unfinished = newest
	}
	before, err := r.olderThan()
	if err != nil {
		return nil, err
	}
	runs, more, err := r.recentRuns(store.Filter{Like: v.Like, Before: before, Finished: true})
	v.Ages = r.ages(runs, more)
	if err != nil {
		return nil, err
	}
	changes, err := baseline.Changes(r.ctx, runs)
	if len(runs) > 0 {
		v.plot(runs, changes)
	}
	if len(runs) > 0 && runs[0].Kind != store.KindScan { // a trace has no history
		v.Grid = gridOf(r, v.Columns)
	}
	return &view{template: "trend", title: "Trend", data: v}, err
}

func (v *trendView) offer(all []store.Series) {
	for i, series := range all {
		option := choice{Text: report.Series(&store.Run{Agent: series.Agent, Label: series.Label}), Count: series.Runs,
			Href: link("/", "agent", series.Agent, "label", series.Label), Current: series.Agent == v.Like.Agent && series.Label == v.Like.Label}
		option.Text = strings.TrimPrefix(option.Text, "agent ")
		if i < shownSeries || option.Current {
			v.Series = append(v.Series, option)
		} else {
			v.MoreSeries = append(v.MoreSeries, option)
		}
	}
}

// plot takes runs newest first, and draws them from left to right.
func (v *trendView) plot(runs []*summary.Run, changes map[string][]string) {
	v.Latest = runs[0]
	if len(runs) > 1 {
		v.Before = runs[1]
		v.Step = step(v.Latest.Summary.PassRate - v.Before.Summary.PassRate)
	}
	every := (len(runs)-1)/axisLabels + 1
	var rates []sample
	lowest := 0.8
	for age, run := range slices.Backward(runs) {
		x := across(len(v.Columns), len(runs))
		c := column{Run: run, Href: link("/run", "id", run.ID), X: place(x), Edge: place(x - across(0, len(runs))),
			Labelled: age%every == 0, Minor: len(runs) > 4 && age%(every*((len(runs)-1)/every/3+1)) != 0}
		c.Name = strings.TrimSuffix(report.Commit(run.Run), "dirty")
		if run.Kind == store.KindScan {
			c.Name = run.StartedAt.UTC().Format("Jan 2")
		}
		for _, kind := range changes[run.ID] {
			c.Initials += strings.ToUpper(kind[:min(1, len(kind))])
		}
		c.Changed = strings.Join(changes[run.ID], ", ")
		s := run.Summary
		rate := sample{s.PassRate, s.CI95[0], s.CI95[1], c.Href,
			fmt.Sprintf("%s, %s: %s, interval %s", report.Commit(run.Run), when(run.StartedAt), report.Score(s), report.Interval(s.CI95))}
		if s.Tried() == 0 {
			rate.value = math.NaN()
		}
		v.Columns = append(v.Columns, c)
		rates = append(rates, rate)
		lowest = min(lowest, s.CI95[0])
	}
	bottom := math.Floor(lowest*5) / 5
	v.Rate = draw("Pass rate", rates, bottom, 1, 4, func(rate float64) string { return fmt.Sprintf("%.0f%%", 100*rate) })
	for _, name := range first(v.Latest.Summary.ScoreNames(), mostScores, new(int)) {
		v.Scores = append(v.Scores, v.score(name))
	}
	v.Figures = []chart{
		v.cost(),
		v.figure("Median latency", medianLatency, func(ns float64) string { return report.Time(time.Duration(ns)) }),
		v.figure("Tool calls a trial", meanToolCalls, func(calls float64) string { return fmt.Sprintf("%.1f", calls) }),
	}
}

// score has a gap for each run that lacks the score.
func (v *trendView) score(name string) chart {
	var samples []sample
	bottom, top := 1.0, 0.0
	for _, c := range v.Columns {
		s := sample{value: math.NaN(), href: c.Href}
		if score := c.Summary.Scores[name]; score != nil && score.Cases > 0 {
			s.value, s.low, s.high = score.Mean, score.CI95[0], score.CI95[1]
			s.title = fmt.Sprintf("%s: %s, interval %s", c.Name, report.Mean(s.value), report.MeanInterval(score.CI95))
			bottom, top = min(bottom, s.low), max(top, s.high)
		}
		samples = append(samples, s)
	}
	bottom = min(0.9, math.Floor(10*bottom)/10)
	top = max(bottom+0.1, math.Ceil(10*top)/10)
	c := draw(name, samples, bottom, top, 1, report.Mean)
	if math.IsNaN(samples[len(samples)-1].value) {
		c.Latest = "not measured"
	}
	return c
}

func step(change float64) string {
	switch {
	case change >= 0.0005:
		return fmt.Sprintf("up %.1f points", 100*change)
	case change <= -0.0005:
		return fmt.Sprintf("down %.1f points", -100*change)
	}
	return "unchanged"
}

func (v *trendView) figure(title string, of func(*summary.Summary) float64, label func(float64) string) chart {
	var samples []sample
	var top float64
	for _, c := range v.Columns {
		s := sample{value: of(c.Summary), href: c.Href}
		if !math.IsNaN(s.value) {
			s.title = report.Commit(c.Run.Run) + ": " + label(s.value)
			top = max(top, s.value)
		}
		samples = append(samples, s)
	}
	c := draw(title, samples, 0, roundUp(top), 1, label)
	if math.IsNaN(samples[len(samples)-1].value) {
		c.Latest = "unknown"
	}
	return c
}

// cost is the judges' alone where the agent's is unknown, or was spent elsewhere.
// What has no price is a gap in the line, never a zero.
func (v *trendView) cost() chart {
	title := "Cost of a run"
	withAgent := !v.Latest.Summary.AgentCost.Unknown && v.Latest.CalledAgent()
	if !withAgent {
		title = "Judges' cost of a run"
	}
	return v.figure(title, func(s *summary.Summary) float64 {
		total := s.JudgeCost
		if withAgent {
			total = total.Add(s.AgentCost)
		}
		if total.Unknown || v.Latest.Kind == store.KindAdopted {
			return math.NaN()
		}
		return total.USD
	}, func(usd float64) string { return ocena.Cost{USD: usd}.String() })
}

func medianLatency(s *summary.Summary) float64 {
	median := s.Expense(nil).Median
	if median == 0 {
		return math.NaN()
	}
	return float64(median)
}

func meanToolCalls(s *summary.Summary) float64 {
	var calls, trials float64
	for i := range s.Cases {
		for _, r := range s.Cases[i].Counted {
			if r.ToolCalls != nil {
				calls += float64(*r.ToolCalls)
				trials++
			}
		}
	}
	return calls / trials // NaN where none reported any
}
