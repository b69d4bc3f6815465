package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/review"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/store"
	"ocena/internal/ui/report"
)

// trust is how far a job's judges can be believed.
type trust struct {
	questions []review.Question
	// calibration is nil unless it is of today's judges, labels and wording.
	calibration *calibrate.Calibration
	// renewed means that this job made it.
	renewed bool
	// spent is what calibrating has cost the run, before a resume too.
	spent calibrate.Spend
}

// readLabels comes before any call, so that a broken labels file costs nothing.
func (j *Job) readLabels(all []ocena.Case) (err error) {
	if j.judges != nil {
		j.trust.questions, err = review.ProjectQuestions(j.app.Project, all)
	}
	return err
}

func (j *Job) exam() *calibrate.Calibrator {
	return &calibrate.Calibrator{Project: j.app.Project, Name: j.opts.Judge, Ladder: j.judges, Questions: j.trust.questions}
}

// calibrationDue recalls the current calibration, and reports whether the job
// must make one. One with errors is made again.
func (j *Job) calibrationDue(ctx context.Context) (due bool, err error) {
	t := &j.trust
	if len(t.questions) == 0 {
		return false, nil
	}
	if t.calibration, err = j.exam().Current(ctx); err != nil {
		return false, err
	}
	return len(t.questions) >= calibrate.MinLabels && (t.calibration == nil || t.calibration.Confusion.Errors() > 0), nil
}

// calibrate brings the calibration up to date once the trials have ended, with
// the run's own judges, budget and batches. It returns why the run is stopped.
func (j *Job) calibrate(ctx context.Context, stopped error) error {
	t := &j.trust
	due, err := j.calibrationDue(context.WithoutCancel(ctx))
	if err != nil {
		return errors.Join(stopped, err)
	}
	if !due || (stopped != nil && !errors.Is(stopped, runner.ErrFailFast)) {
		return stopped
	}
	if err := j.store.Flush(); err != nil {
		return err
	}
	results, err := j.store.Results(ctx, j.run)
	if err == nil && slices.ContainsFunc(results, judged) {
		j.opts.Progress(Event{Calibrating: len(t.questions)})
		var c *calibrate.Calibration
		g := j.runner.Grader
		c, err = j.exam().Calibrate(ctx, &calibrate.Panel{Cheap: g.Cheap, Strict: g.Strict, Secrets: g.Secrets, Flush: j.runner.Flush})
		if t.spent.Calls, t.spent.Cost = t.spent.Calls+c.Calls, t.spent.Cost.Add(c.Cost); err == nil {
			t.calibration, t.renewed, err = c, true, calibrate.KeepLatest(ctx, j.store, c)
		}
	}
	if err != nil {
		return fmt.Errorf("calibrating the judge: %w", err)
	}
	return stopped
}

// recallSpend takes over what calibrating had cost a run that is resumed.
func (j *Job) recallSpend() error {
	at := slices.IndexFunc(j.run.Notes, func(n store.Note) bool { return n.Topic == report.CostTopic })
	if at < 0 {
		return nil
	}
	return json.Unmarshal(j.run.Notes[at].Data, &j.trust.spent)
}

func (j *Job) noteSpend() {
	if spent := j.trust.spent; spent.Calls > 0 {
		j.note(report.CostTopic, fmt.Sprintf("calibration %s (%s)", spent.Cost, plain.Count(spent.Calls, "call")), false, spent)
	}
}

// believed gives the findings of check, unless they rest on a judge that cannot
// be believed. It notes in the run what is known about the judge.
func (j *Job) believed(s *summary.Summary, check func(*summary.Summary) []gate.Finding) []gate.Finding {
	findings := check(s)
	if j.judges == nil || !slices.ContainsFunc(s.Cases, func(c summary.Case) bool { return slices.ContainsFunc(c.Counted, judged) }) {
		return findings
	}
	j.noteTrust(s)
	doubt := "the judge has not been measured against the labels"
	switch c := j.trust.calibration; {
	case c != nil && c.Distrusted() && c.Exit() == gate.Undecided:
		doubt = "the judge could not be calibrated, so its verdicts cannot be believed"
	case c != nil && c.Distrusted():
		doubt = fmt.Sprintf("the judge's agreement with the labels is surely below %s, so its verdicts cannot be believed", report.Bar(c.Bar))
	case c != nil || len(j.trust.questions) < calibrate.MinLabels:
		return findings
	}
	if exit, _ := gate.Decide(check(j.withoutJudges(s))); exit == gate.Fails {
		return append(findings, gate.Finding{Exit: gate.Fails, Text: doubt + ", but the checks alone fail the gate"})
	}
	return []gate.Finding{{Exit: gate.Undecided, Text: doubt}}
}

func judged(r ocena.Result) bool { return r.Judged() }

// withoutJudges is the summary in which every trial that a judge decided is an error.
func (j *Job) withoutJudges(s *summary.Summary) *summary.Summary {
	var results []ocena.Result
	for i := range s.Cases {
		for _, r := range slices.Concat(s.Cases[i].Counted, s.Cases[i].Extra) {
			if r.Judged() {
				r.Outcome, r.GradedBy, r.Layers = ocena.Error, ocena.ByError, nil
			}
			results = append(results, r)
		}
	}
	return summary.Of(j.cases, results)
}

func (j *Job) note(topic, text string, warning bool, figures any) {
	note := store.Note{Topic: topic, Text: text, Warning: warning}
	if figures != nil {
		note.Data, _ = json.Marshal(figures) // finite numbers
	}
	j.run.Notes = append(j.run.Notes, note)
}

func (j *Job) noteTrust(s *summary.Summary) {
	for _, model := range slices.Backward(j.judges) {
		family := judge.Family(model.Model)
		if family != "" && slices.ContainsFunc(strings.Split(j.run.AgentModel, ","), func(id string) bool { return judge.Family(id) == family }) {
			j.note("family", fmt.Sprintf("the agent and the judge are both of the %s family, and judges tend to favour their own; `ocena judge probe` tests for that", family), false, nil)
			break
		}
	}
	c := j.trust.calibration
	if c == nil {
		j.note("labels", report.Uncalibrated(len(j.trust.questions)), false, nil)
		return
	}
	text, warning := report.Standing(c, j.trust.renewed)
	figures := map[string]any{"labels": c.Labels, "agreement": c.Agreement, "ci95": c.CI95, "min_agreement": c.Bar,
		"kappa": c.Kappa, "tpr": c.TPR, "tnr": c.TNR, "errors": c.Confusion.Errors()}
	j.note("labels", text, warning, figures)
	if corrected, err := c.Correction.Correct(s); err != nil {
		j.note("corrected", "not known: "+err.Error(), false, nil)
	} else {
		j.note("corrected", fmt.Sprintf("%s pass, allowing for the judge's errors (95%%: %s)", plain.Percent(corrected.PassRate), report.Interval(corrected.CI95)), false, corrected)
	}
}
