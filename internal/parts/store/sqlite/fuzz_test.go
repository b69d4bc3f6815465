package sqlite

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// An exported run is refused and leaves nothing, or can be summed up and exported again.
func FuzzImport(f *testing.F) {
	dir := f.TempDir()
	s, err := Open(f.Context(), filepath.Join(dir, "seed.db"))
	check := func(t testing.TB, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(f, err)
	empty := filepath.Join(dir, "empty.db")
	blank, err := Open(f.Context(), empty)
	check(f, err)
	check(f, blank.Close())
	tables, err := os.ReadFile(empty)
	check(f, err)

	run := &store.Run{ID: "r", StartedAt: time.Unix(1e9, 0), Kind: store.KindRun}
	check(f, s.Create(f.Context(), run, "{}", []ocena.Case{{ID: "a", Repeat: 2}}))
	check(f, s.Recorder(run).Save(&ocena.Trial{
		Result:     ocena.Result{CaseID: "a", N: 1, Outcome: ocena.Fail, Causes: []string{"rubric:1"}},
		Transcript: &ocena.Transcript{Turns: []ocena.Exchange{{Input: "hi"}}},
		Verdicts:   []ocena.Verdict{{Criterion: "rubric:1", Outcome: ocena.Fail, Judgement: &ocena.Judgement{Exchange: &ocena.JudgeExchange{}}}},
	}))
	check(f, s.Flush())
	var seed bytes.Buffer
	check(f, s.Export(f.Context(), run, &seed))
	check(f, s.Close())
	f.Add(seed.Bytes())
	f.Add(bytes.Replace(seed.Bytes(), []byte(`"trial":1`), []byte(`"trial":-7`), 1))
	f.Add(seed.Bytes()[:seed.Len()-10])

	f.Fuzz(func(t *testing.T, text []byte) {
		db, file := filepath.Join(t.TempDir(), "results.db"), filepath.Join(t.TempDir(), "run.jsonl")
		check(t, os.WriteFile(db, tables, 0o666))
		check(t, os.WriteFile(file, text, 0o666))
		s := open(t, db)
		defer s.Close()
		run, _, err := s.Import(t.Context(), file, false)
		if err != nil {
			if left := one(t, db, "SELECT (SELECT count(*) FROM runs) + (SELECT count(*) FROM trial_rows)"); left != "0" {
				t.Fatalf("%s rows are left after: %v", left, err)
			}
			return
		}
		check(t, s.Export(t.Context(), run, io.Discard))
		results, err := s.Results(t.Context(), run)
		check(t, err)
		if cases, err := s.Cases(t.Context(), run); err == nil {
			if sum := summary.Of(cases, results); sum.Passed > bytes.Count(text, []byte("pass")) {
				t.Errorf("a pass came from nowhere: %+v", sum.Counts)
			}
		}
	})
}
