package calibrate

import (
	"context"
	"errors"
	"time"

	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// The memos that hold the last measurements.
const (
	memoCalibration = "judge:calibration"
	memoProbes      = "judge:probes"
	memoAudit       = "judge:audit"
)

// Record is what is known about the judge. Each part is zero if it has never been measured.
type Record struct {
	Labels int `json:"labels"`
	// Reviewed is the time of the newest label that has one.
	Reviewed time.Time `json:"reviewed,omitzero"`
	// Calibrations are those last made, side by side.
	Calibrations []*Calibration `json:"calibrations"`
	// Outdated are those of them whose judges have other instructions or examples now.
	Outdated map[*Calibration]bool `json:"-"`
	Probes   *Probes               `json:"probes"`
	// Audit is the last one that came to a conclusion.
	Audit *Audit `json:"audit"`
}

// ReadRecord reads the last measurements. It calls no model, and needs no key.
func ReadRecord(ctx context.Context, p *project.Project) (*Record, error) {
	labels, err := review.Labels(p)
	if err != nil {
		return nil, err
	}
	record := &Record{Labels: len(labels), Reviewed: review.LastLabelled(labels)}
	db, err := p.ExistingStore(ctx)
	if errors.Is(err, project.ErrNoRuns) {
		return record, nil
	}
	if err != nil {
		return nil, err
	}
	var probesErr, auditErr error
	record.Probes, probesErr = store.Kept[Probes](ctx, db, memoProbes)
	record.Audit, auditErr = store.Kept[Audit](ctx, db, memoAudit)
	calibrations, err := store.Kept[[]*Calibration](ctx, db, memoCalibration)
	if calibrations != nil {
		record.Calibrations = *calibrations
	}
	record.Outdated = map[*Calibration]bool{}
	for _, c := range record.Calibrations {
		record.Outdated[c] = guidanceChanged(p, c)
	}
	return record, errors.Join(err, probesErr, auditErr)
}

// KeepLatest stores the calibrations that were last made, side by side.
func KeepLatest(ctx context.Context, db *store.Store, calibrations ...*Calibration) error {
	return store.Keep(ctx, db, memoCalibration, calibrations)
}
