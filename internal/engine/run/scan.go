package run

import (
	"context"
	"errors"
	"fmt"

	"ocena"
	"ocena/internal/engine/gate"
	"ocena/internal/parts/store"
	"ocena/internal/parts/traces/traffic"
)

// ErrNoTraces is what a scan meets in a source that has none for it.
var ErrNoTraces = errors.New("no trace was found, so nothing was measured")

// readTraces comes before the run is stored, so a source that fails halfway leaves nothing that could pass.
func (x *execution) readTraces(ctx context.Context) (err error) {
	if x.request.Traces == nil {
		return nil
	}
	x.sample, err = x.request.Traces.Sample(ctx, x.request.Scan.Sample)
	if err != nil {
		return err
	}
	x.onClose(x.sample.Close)
	switch drawn := x.sample.Drawn; {
	case drawn == 0:
		return gate.NotMeasured(ErrNoTraces)
	case drawn > ocena.MaxTrials:
		return fmt.Errorf("there are %d traces, over the limit of %d; use --sample", drawn, ocena.MaxTrials)
	}
	return nil
}

// storeTraces checks, redacts and saves every trace before a judge is asked about any.
// So a resume needs only the database, and a spent budget leaves no free check undone.
func (x *execution) storeTraces(ctx context.Context) error {
	if x.sample == nil {
		return nil
	}
	in := &intake{execution: x, like: &x.Spec.cases[0], earlier: x.earlierScans()}
	scanned := &store.Scanned{Found: x.sample.Found, Internal: x.sample.Internal}
	x.cases = make([]ocena.Case, x.sample.Drawn)
	x.saved = make([]ocena.Result, x.sample.Drawn)
	x.hiddenIDs = map[string]string{}
	err := traffic.InOrder(ctx, x.sample.Turns, func(turns []traffic.Waiting) ([]storedTrace, error) {
		return in.conversation(ctx, turns)
	}, func(stored []storedTrace) error {
		for i := range stored {
			s := &stored[i]
			x.cases[s.place-1] = s.c
			x.saved[s.place-1] = s.result
			if s.c.ID != s.traceID {
				x.hiddenIDs[s.c.ID] = s.traceID
			}
			if s.kept {
				scanned.Kept++
			}
		}
		return nil
	})
	x.sample.Turns = nil // much memory, and of no more use
	if err == nil {
		x.record.Scanned = scanned
		err = x.storage.store().SetCases(ctx, x.record, x.cases)
	}
	if err != nil {
		return gate.NotMeasured(err)
	}
	return nil
}
