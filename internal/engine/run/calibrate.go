package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/judge"
)

func (s *Spec) calibrator() *calibrate.Calibrator {
	return &calibrate.Calibrator{Project: s.project, Name: s.request.Judge, Ladder: s.judges, Questions: s.labels}
}

// currentCalibration also says whether the run must make a new one. One with errors is made again.
func (s *Spec) currentCalibration(ctx context.Context) (current *calibrate.Calibration, due bool, err error) {
	if len(s.labels) == 0 {
		return nil, false, nil
	}
	current, err = s.calibrator().Current(ctx)
	due = len(s.labels) >= gate.MinLabels && (current == nil || current.Errors > 0)
	return current, due, err
}

// calibrate brings the calibration up to date once the trials have ended, with
// the run's own judges, budget and batches. It returns why the run is stopped.
func (x *execution) calibrate(ctx context.Context, stopped error) error {
	current, due, err := x.currentCalibration(context.WithoutCancel(ctx))
	if err != nil {
		return errors.Join(stopped, err)
	}
	x.calibration = current
	if !due || (stopped != nil && !errors.Is(stopped, runner.ErrFailFast)) {
		return stopped
	}
	if err := x.renewCalibration(ctx); err != nil {
		return fmt.Errorf("calibrating the judge: %w", err)
	}
	return stopped
}

func (x *execution) renewCalibration(ctx context.Context) error {
	r, err := x.storage.summarise(ctx, x.cases)
	if err != nil || !r.Summary.Judged() {
		return err
	}
	x.env.Progress.Calibrating(len(x.labels))
	g := x.runner.Grader
	c, err := x.calibrator().Calibrate(ctx, &calibrate.Panel{Cheap: g.Cheap, Strict: g.Strict, Secrets: g.Secrets, Flush: x.runner.Flush})
	x.record.Calibration.Calls += c.Calls
	x.record.Calibration.Cost = x.record.Calibration.Cost.Add(c.Cost)
	if err != nil {
		return err
	}
	x.calibration, x.calibrated = c, true
	if db := x.storage.store(); db != nil {
		return calibrate.KeepLatest(ctx, db, c)
	}
	return nil
}

// trust is what is known of the run's judges, or nil if they gave no verdict.
func (x *execution) trust(s *summary.Summary) *gate.Trust {
	if x.judges == nil || !s.Judged() {
		return nil
	}
	t := &gate.Trust{Labels: len(x.labels), Renewed: x.calibrated, Family: x.sharedFamily()}
	if x.calibration == nil {
		return t
	}
	t.Agreement = &x.calibration.Agreement
	corrected, err := x.calibration.Correction.Correct(s)
	if err != nil {
		t.Uncorrected = err.Error()
	}
	t.Corrected = corrected
	return t
}

// sharedFamily is a family of models that both the agent and a judge belong to.
func (x *execution) sharedFamily() string {
	for _, j := range slices.Backward(x.judges) {
		family := judge.Family(j.Config.Model)
		for id := range strings.SplitSeq(x.record.AgentModel, ",") {
			if family != "" && judge.Family(id) == family {
				return family
			}
		}
	}
	return ""
}
