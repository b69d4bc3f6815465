package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"ocena"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// storage keeps one run and its trials: in the database, or in memory for a
// project that has none. Its reads see all that was saved.
type storage interface {
	runner.Recorder
	create(ctx context.Context, settings string, cases []ocena.Case) error
	// update stores what has changed in the run itself.
	update(ctx context.Context) error
	results(ctx context.Context) ([]ocena.Result, error)
	summarise(ctx context.Context, cases []ocena.Case) (*summary.Run, error)
	// verdictsOfFailures comes after results or summarise.
	verdictsOfFailures(ctx context.Context) (store.Verdicts, error)
	// store is nil in memory.
	store() *store.Store
}

type database struct {
	*store.Recorder
	db  *store.Store
	run *store.Run
}

func newDatabase(db *store.Store, run *store.Run) database {
	return database{db.Recorder(run), db, run}
}

func (d database) store() *store.Store { return d.db }

func (d database) create(ctx context.Context, settings string, cases []ocena.Case) error {
	return d.db.Create(ctx, d.run, settings, cases)
}

func (d database) update(ctx context.Context) error { return d.db.Update(ctx, d.run) }

func (d database) results(ctx context.Context) ([]ocena.Result, error) {
	if err := d.db.Flush(); err != nil {
		return nil, err
	}
	return d.db.Results(ctx, d.run)
}

func (d database) summarise(ctx context.Context, cases []ocena.Case) (*summary.Run, error) {
	if err := d.db.Flush(); err != nil {
		return nil, err
	}
	return summary.ReadWith(ctx, d.run, cases)
}

func (d database) verdictsOfFailures(ctx context.Context) (store.Verdicts, error) {
	return d.db.VerdictsOfFailures(ctx, d.run)
}

// memory holds trials as JSON, which makes each a copy.
type memory struct {
	run      *store.Run
	trials   sync.Map // by store.Key
	contents sync.Map // by hash, since JSON does not hold them
}

func (*memory) store() *store.Store                                { return nil }
func (*memory) create(context.Context, string, []ocena.Case) error { return nil }
func (*memory) update(context.Context) error                       { return nil }

func (m *memory) Save(t *ocena.Trial) error {
	for _, content := range t.Transcript.Contents() {
		m.contents.LoadOrStore(content.Hash, *content)
	}
	data, err := json.Marshal(t)
	if err == nil {
		m.trials.Store(store.Key{CaseID: t.CaseID, N: t.N}, data)
	}
	return err
}

func (m *memory) Load(_ context.Context, caseID string, n int) (t *ocena.Trial, err error) {
	data, found := m.trials.Load(store.Key{CaseID: caseID, N: n})
	if !found {
		return nil, fmt.Errorf("trial %d of case %s %w", n, caseID, store.ErrNotFound)
	}
	if err := json.Unmarshal(data.([]byte), &t); err != nil {
		return nil, err
	}
	for _, content := range t.Transcript.Contents() {
		saved, _ := m.contents.Load(content.Hash)
		*content = saved.(ocena.Content)
	}
	return t, nil
}

// all lists the trials by case and number.
func (m *memory) all() (trials []*ocena.Trial, err error) {
	m.trials.Range(func(_, data any) bool {
		t := new(ocena.Trial)
		trials = append(trials, t)
		err = json.Unmarshal(data.([]byte), t)
		return err == nil
	})
	slices.SortFunc(trials, func(a, b *ocena.Trial) int { return cmp.Or(cmp.Compare(a.CaseID, b.CaseID), a.N-b.N) })
	return trials, err
}

func (m *memory) results(context.Context) ([]ocena.Result, error) {
	trials, err := m.all()
	return resultsOf(trials), err
}

func (m *memory) summarise(_ context.Context, cases []ocena.Case) (*summary.Run, error) {
	trials, err := m.all()
	s := summary.Of(cases, resultsOf(trials))
	for _, t := range trials {
		s.Ladder.Add(t.Verdicts)
	}
	return &summary.Run{Run: m.run, Summary: s}, err
}

func (m *memory) verdictsOfFailures(context.Context) (store.Verdicts, error) {
	trials, err := m.all()
	verdicts := store.Verdicts{}
	for _, t := range trials {
		verdicts[store.Key{CaseID: t.CaseID, N: t.N}] = t.Verdicts
	}
	return verdicts, err
}

func resultsOf(trials []*ocena.Trial) []ocena.Result {
	results := make([]ocena.Result, len(trials))
	for i, t := range trials {
		results[i] = t.Result
	}
	return results
}
