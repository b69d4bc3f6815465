package web

import (
	"fmt"

	"ocena/internal/engine/calibrate"
	"ocena/internal/engine/gate"
	"ocena/internal/ui/report"
)

const (
	shownCriteria = 5
	shownDisputes = 20
)

type judgeView struct {
	*calibrate.Record
	// Chosen is the calibration whose details are shown.
	Chosen        *calibrate.Calibration
	Gain          string
	Worst         []calibrate.Tally
	Disagreements []disagreement
	Pager         pager
	Disputes      []calibrate.Dispute
	MoreDisputes  int
	AuditBar      float64
}

type disagreement struct {
	calibrate.Disagreement
	Said mark
}

// judgePage shows what the judge commands last measured.
func judgePage(r *request) (*view, error) {
	record, err := calibrate.ReadRecord(r.ctx, r.project)
	if err != nil {
		return nil, err
	}
	v := &judgeView{Record: record, AuditBar: calibrate.AuditBar}
	for _, c := range record.Calibrations {
		if v.Chosen == nil || c.Judge == r.query.Get("judge") {
			v.Chosen = c
		}
	}
	if v.Chosen != nil {
		v.Worst = v.Chosen.Worst[:min(len(v.Chosen.Worst), shownCriteria)]
		if v.Chosen.Without != nil {
			v.Gain = report.Gain(v.Chosen.Without)
		}
		var page []calibrate.Disagreement
		page, v.Pager = paged(r, v.Chosen.Disagreements)
		for _, d := range page {
			v.Disagreements = append(v.Disagreements, disagreement{d, personMark(d.Person)})
		}
	}
	if record.Audit != nil {
		v.Disputes = first(record.Audit.Disagreements, shownDisputes, &v.MoreDisputes)
	}
	return &view{template: "judge", title: "Judge", data: v}, nil
}

// standing is a measurement's exit code as a mark.
func standing(exit int) mark {
	switch exit {
	case gate.Holds:
		return mark{"pass", passMark.Glyph, "holds"}
	case gate.Fails:
		return mark{"fail", failMark.Glyph, "fails"}
	}
	return mark{"error", errorMark.Glyph, "not measured"}
}

func figure(value *float64) string {
	if value == nil {
		return "–"
	}
	return fmt.Sprintf("%.2f", *value)
}
