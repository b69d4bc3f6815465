package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ocena"
	"ocena/internal/parts/store"
	"ocena/internal/parts/store/storetest"
)

func connect(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func execute(t *testing.T, path, script string) {
	t.Helper()
	db := connect(t, path)
	defer db.Close()
	if _, err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
}

func one(t *testing.T, path, query string) (value string) {
	t.Helper()
	if err := connect(t, path).QueryRow(query).Scan(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func open(t *testing.T, path string) *store.Store {
	s, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Database {
		path := filepath.Join(t.TempDir(), "results.db")
		return storetest.Database{Open: func() *store.Store { return open(t, path) }, SQL: connect(t, path)}
	})
}

func TestOddPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my résults #1 100%.db")
	open(t, path)
	if _, err := os.Stat(path); err != nil {
		t.Error(err)
	}
}

const homeMade = `
CREATE TABLE results (id INTEGER PRIMARY KEY AUTOINCREMENT, run_id TEXT, ran_at TEXT, git_sha TEXT, agent_model TEXT,
	case_id TEXT, passed INTEGER, graded_by TEXT, reason TEXT);
CREATE INDEX by_run ON results (run_id);
INSERT INTO results VALUES
	(1, 'old', '2026-08-05T09:14:22Z', '4f1c9ab', 'm', 'a', 1, 'deterministic', NULL),
	(2, 'old', '2026-08-05T09:14:25Z', '4f1c9ab', 'm', 'b', 0, 'opus', 'no amount'),
	(3, 'old', '2026-08-05T09:14:26Z', '4f1c9ab', 'm', 'b', 1, 'opus', 'twice'),
	(4, 'older', '2026-08-01 10:00:00', NULL, NULL, 'a', 0, 'error', 'down');`

func TestAdoptsAHomeMadeTable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	execute(t, path, homeMade)
	const all = "SELECT json_group_array(json_array(run_id, ran_at, git_sha, agent_model, case_id, passed, graded_by, reason)) FROM results"
	before := one(t, path, all)
	open(t, path)
	s := open(t, path)

	backups, _ := filepath.Glob(path + ".backup-*")
	if len(backups) != 1 || one(t, backups[0], all) != before {
		t.Errorf("backups: %v", backups)
	}
	if after := one(t, path, all); after != before {
		t.Errorf("results held\n%s\nand now holds\n%s", before, after)
	}
	runs, err := s.Runs(t.Context(), store.Filter{Finished: true})
	if err != nil || len(runs) != 2 || runs[0].ID != "old" || runs[1].StartedAt.Day() != 1 {
		t.Fatalf("runs %+v, %v", runs, err)
	}
	results, err := s.Results(t.Context(), runs[0])
	if err != nil || len(results) != 3 || results[0].Outcome != ocena.Pass || results[1].Outcome != ocena.Fail {
		t.Errorf("results %+v, %v", results, err)
	}
}

func TestLeavesOtherFilesUntouched(t *testing.T) {
	for name, test := range map[string]struct {
		make func(t *testing.T, path string)
		want string
	}{
		"another schema": {func(t *testing.T, path string) { execute(t, path, "CREATE TABLE results (a, b)") }, "not ocena's"},
		"more tables":    {func(t *testing.T, path string) { execute(t, path, homeMade+"CREATE TABLE users (name)") }, "holds results, users"},
		"text":           {func(_ *testing.T, path string) { _ = os.WriteFile(path, bytes.Repeat([]byte("notes\n"), 99), 0o666) }, "left untouched"},
		"newer": {func(t *testing.T, path string) {
			open(t, path).Close()
			execute(t, path, "INSERT INTO "+store.VersionTable+" (version_id, is_applied) VALUES (999, 1)")
		}, "upgrade ocena"},
		"cut short": {func(t *testing.T, path string) {
			open(t, path).Close()
			_ = os.Truncate(path, 5000)
		}, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "results.db")
			test.make(t, path)
			before, _ := os.ReadFile(path)
			if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), path) {
				t.Errorf("error %v, want the path and %q", err, test.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file changed")
			}
		})
	}
}

func TestOpeningFinishesAPruningThatDidNotShrinkTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	sizeAfter := func(work func(*store.Store) error) int64 {
		s, err := Open(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(work(s), s.Close()); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		return info.Size()
	}
	pruned := sizeAfter(func(s *store.Store) error {
		s.JudgeCache().Cache("key", make([]byte, 1<<20))
		return errors.Join(s.Flush(), s.Prune(t.Context(), nil, time.Now().AddDate(0, 0, 2)))
	})
	if reopened := sizeAfter(func(*store.Store) error { return nil }); reopened > pruned/2 {
		t.Errorf("the file had %d bytes, and has %d", pruned, reopened)
	}
}
