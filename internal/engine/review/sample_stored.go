package review

import (
	"context"
	"slices"
	"time"

	"ocena"
	"ocena/internal/parts/store"
)

const memoSample = "review:sample"

// storedSample is a Sample as it is kept. Its chances give the judge's verdicts away.
// What has been labelled is read from the labels, so any process can go on with it.
type storedSample struct {
	RunID   string             `json:"run_id"`
	At      time.Time          `json:"at"`
	Count   int                `json:"count"`
	Drawn   []Candidate        `json:"drawn"`
	Earlier map[string]float64 `json:"earlier"`
}

// chanceOf is nil for an answer that is not in the sample, which may be nil too.
func (s *storedSample) chanceOf(t *targetTrial) (chance *float64, earlier map[string]float64) {
	if s == nil {
		return nil, nil
	}
	for _, c := range s.Drawn {
		if c.RunID == t.run.ID && c.CaseID == t.c.ID && c.N == t.trial.N {
			return &c.Chance, s.Earlier
		}
	}
	return nil, nil
}

// blind gives the sample as a person may see it, with the labels given so far.
func (s *storedSample) blind(ctx context.Context, db *store.Store) (*Sample, error) {
	sample := &Sample{RunID: s.RunID, count: s.Count}
	byRun := map[string]*runLabels{}
	for _, c := range s.Drawn {
		if byRun[c.RunID] == nil {
			labels, err := labelsSince(ctx, db, c.RunID, s.At)
			if err != nil {
				return nil, err
			}
			byRun[c.RunID] = labels
		}
		sample.Items = append(sample.Items, byRun[c.RunID].items(c)...)
	}
	return sample, nil
}

// runLabels are a run's criteria, by case, and the labels on them.
type runLabels struct {
	criteria map[string][]ocena.Criterion
	given    map[Target]store.Label
}

// labelsSince leaves out labels from before a draw: they were deleted from the
// file, or their answers would not have been drawn.
func labelsSince(ctx context.Context, db *store.Store, runID string, drawn time.Time) (*runLabels, error) {
	run, err := db.Newest(ctx, store.Filter{IDPrefix: runID})
	if err != nil {
		return nil, err
	}
	criteria, err := criteriaByCase(ctx, run)
	if err != nil {
		return nil, err
	}
	labels, err := db.Labels(ctx, run)
	if err != nil {
		return nil, err
	}
	given := map[Target]store.Label{}
	for _, l := range labels {
		if !l.At.Before(drawn) {
			given[Target{run.ID, l.CaseID, l.N, l.Criterion}] = l
		}
	}
	return &runLabels{criteria, given}, nil
}

func (r *runLabels) items(c Candidate) (items []Item) {
	for _, criterion := range r.criteria[c.CaseID] {
		if !slices.Contains(c.Open, criterion.Name) {
			continue
		}
		target := Target{c.RunID, c.CaseID, c.N, criterion.Name}
		item := Item{Target: target, Rubric: criterion.Text, Expected: criterion.Expected, Turn: criterion.Turn}
		if l, ok := r.given[target]; ok {
			item.Note = l.Note
			item.Verdict = Fail
			if l.Passed {
				item.Verdict = Pass
			}
		}
		items = append(items, item)
	}
	return items
}
