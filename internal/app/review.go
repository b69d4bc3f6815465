package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"ocena"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// ErrNothingToReview means that no judged answer lacks a label.
var ErrNothingToReview = errors.New("there is nothing to review")

// ReviewOptions say which sample to review.
type ReviewOptions struct {
	// Run and Count ask for a new sample, unless the open one was drawn with them.
	Run   string
	Count int
	// New draws a sample even if the last one is unfinished.
	New bool
}

// Review is a sample of a run's answers, and maybe of earlier runs'.
// Nothing in it tells what the judge said.
type Review struct {
	RunID string `json:"run_id"`
	// Resumed means that the sample was drawn before.
	Resumed bool `json:"resumed"`
	// Items are in the order to show them. Those of one answer are together.
	Items []ReviewItem `json:"items"`
}

// ReviewItem is one criterion on one answer.
type ReviewItem struct {
	Target
	Rubric   string `json:"rubric"`
	Expected string `json:"expected,omitempty"`
	Turn     int    `json:"turn,omitempty"`
	// Verdict and Note are the person's, once given.
	Verdict review.Verdict `json:"verdict,omitempty"`
	Note    string         `json:"note,omitempty"`
}

// Left is how many items have no label.
func (r *Review) Left() (n int) {
	for i := range r.Items {
		if r.Items[i].Verdict == "" {
			n++
		}
	}
	return n
}

// sample is a Review as it is kept. Its chances give the judge's verdicts away.
// What has been labelled is read from the labels, so any process can go on with it.
type sample struct {
	RunID   string             `json:"run_id"`
	At      time.Time          `json:"at"`
	Count   int                `json:"count"`
	Drawn   []review.Candidate `json:"drawn"`
	Earlier map[string]float64 `json:"earlier"`
}

// chanceOf is nil for an answer that is not in the sample, which may be nil too.
func (s *sample) chanceOf(on *subject) (chance *float64, earlier map[string]float64) {
	for i := 0; s != nil && i < len(s.Drawn); i++ {
		if c := &s.Drawn[i]; c.RunID == on.run.ID && c.CaseID == on.c.ID && c.N == on.trial.N {
			return &c.Chance, s.Earlier
		}
	}
	return nil, nil
}

// LastReview is the last sample that was drawn, finished or not. It is nil if
// there is none.
func (a *App) LastReview(ctx context.Context) (*Review, error) {
	_, r, err := a.lastSample(ctx)
	return r, err
}

func (a *App) lastSample(ctx context.Context) (*sample, *Review, error) {
	s, err := a.ExistingStore(ctx)
	if err != nil {
		return nil, nil, err
	}
	last, err := store.Kept[sample](ctx, s, memoSample)
	if last == nil {
		return nil, nil, err
	}
	r, err := a.blind(ctx, s, last)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil, nil
	}
	return last, r, err
}

// Review goes on with the unfinished sample, or else draws one.
func (a *App) Review(ctx context.Context, opts ReviewOptions) (*Review, error) {
	last, open, err := a.lastSample(ctx)
	if err != nil && !errors.Is(err, project.ErrNoRuns) {
		return nil, err
	}
	resume := open != nil && open.Left() > 0 && !opts.New && (opts.Count == 0 || opts.Count == last.Count)
	if resume && opts.Run == "" {
		return open, nil
	}
	run, err := a.judgedRun(ctx, opts.Run)
	if err != nil {
		return nil, err
	}
	if resume && run.ID == open.RunID {
		return open, nil
	}
	s, err := a.ownStore(ctx, run)
	if err != nil {
		return nil, err
	}
	wanted := opts.Count
	if opts.Run != "" {
		wanted = 0
	}
	candidates, err := a.candidates(ctx, run, wanted)
	if err != nil {
		return nil, err
	}
	// Two processes that draw at once get the same sample.
	seed := sha256.Sum256(fmt.Append(nil, run.ID, opts.Count, candidates))
	drawn := &sample{RunID: run.ID, At: a.Now().Truncate(time.Microsecond), Count: opts.Count}
	drawn.Drawn, drawn.Earlier = review.Draw(candidates, opts.Count, rand.New(rand.NewChaCha8(seed)))
	switch pruned := project.RequireTranscripts(ctx, run, "there is nothing to review in it"); {
	case len(drawn.Drawn) == 0 && pruned != nil:
		return nil, pruned
	case len(candidates) == 0:
		return nil, fmt.Errorf("run %s has no stored answer that a judge decided; give some cases a `rubric`, and run them", run.ID)
	case len(drawn.Drawn) == 0:
		return nil, fmt.Errorf("%w: every judged answer of run %s has a label", ErrNothingToReview, run.ID)
	}
	if err := store.Keep(ctx, s, memoSample, drawn); err != nil {
		return nil, err
	}
	r, err := a.blind(ctx, s, drawn)
	if err == nil {
		r.Resumed = false
	}
	return r, err
}

// EndReview gives up the rest of the sample, so that the next Review draws anew.
func (a *App) EndReview(ctx context.Context) error {
	s, err := a.ExistingStore(ctx)
	if err != nil {
		return err
	}
	return store.Keep(ctx, s, memoSample, nil)
}

// judgedRun is the named run or, without a name, the newest finished one that
// shows its judge, and failing that the latest.
func (a *App) judgedRun(ctx context.Context, name string) (*store.Run, error) {
	named, err := a.Resolve(ctx, name, nil)
	if name != "" || err != nil {
		return named, err
	}
	s, err := a.ExistingStore(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := s.Runs(ctx, store.Filter{Finished: true, Limit: 50})
	for _, run := range runs {
		if showsJudge(run) {
			return run, nil
		}
	}
	return named, err
}

func (a *App) blind(ctx context.Context, s *store.Store, drawn *sample) (*Review, error) {
	r, byRun := &Review{RunID: drawn.RunID, Resumed: true}, map[string]*runLabels{}
	for _, c := range drawn.Drawn {
		if byRun[c.RunID] == nil {
			var err error
			if byRun[c.RunID], err = labelsSince(ctx, s, c.RunID, drawn.At); err != nil {
				return nil, err
			}
		}
		run := byRun[c.RunID]
		for _, criterion := range run.criteria[c.CaseID] {
			item := ReviewItem{Target: Target{c.RunID, c.CaseID, c.N, criterion.Name}, Rubric: criterion.Text, Expected: criterion.Expected, Turn: criterion.Turn}
			if l, ok := run.given[item.Target]; ok && l.Passed {
				item.Verdict, item.Note = review.Pass, l.Note
			} else if ok {
				item.Verdict, item.Note = review.Fail, l.Note
			}
			if slices.Contains(c.Open, criterion.Name) {
				r.Items = append(r.Items, item)
			}
		}
	}
	return r, nil
}

// runLabels are a run's criteria, by case, and the labels on them.
type runLabels struct {
	criteria map[string][]ocena.Criterion
	given    map[Target]store.Label
}

// labelsSince leaves out labels from before a draw: they were deleted from the
// file, or their answers would not have been drawn.
func labelsSince(ctx context.Context, s *store.Store, runID string, drawn time.Time) (*runLabels, error) {
	run, err := s.Newest(ctx, store.Filter{IDPrefix: runID})
	if err != nil {
		return nil, err
	}
	cases, casesErr := s.Cases(ctx, run)
	labels, err := s.Labels(ctx, run)
	found := &runLabels{map[string][]ocena.Criterion{}, map[Target]store.Label{}}
	for i := range cases {
		found.criteria[cases[i].ID] = cases[i].Criteria()
	}
	for _, l := range labels {
		if !l.At.Before(drawn) {
			found.given[Target{run.ID, l.CaseID, l.N, l.Criterion}] = l
		}
	}
	return found, errors.Join(casesErr, err)
}

// ReviewAnswer is the conversation behind an item, as much of it as a judge sees.
// judged holds the judge's verdicts, but only once every item of that answer in
// r has a label, since one verdict hints at the next.
func (a *App) ReviewAnswer(ctx context.Context, r *Review, item *ReviewItem) (_ *ocena.Transcript, judged []ocena.Verdict, err error) {
	on, err := a.subject(ctx, item.Target)
	if err != nil {
		return nil, nil, err
	}
	t := on.trial.Transcript
	t.System = ""
	for i := range t.Turns {
		t.Turns[i].State, t.Turns[i].StateBefore = nil, nil
	}
	if slices.ContainsFunc(r.Items, func(other ReviewItem) bool { return other.SameAnswer(item) && other.Verdict == "" }) {
		return t, nil, nil
	}
	return t, slices.DeleteFunc(on.trial.Verdicts, func(v ocena.Verdict) bool { return v.Judgement == nil || !v.Counts() }), nil
}

// SameAnswer reports whether two items are about one trial.
func (i *ReviewItem) SameAnswer(other *ReviewItem) bool {
	return i.RunID == other.RunID && i.CaseID == other.CaseID && i.N == other.N
}
