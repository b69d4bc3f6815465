package postgres

import (
	"io/fs"
	"os"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pressly/goose/v3"

	"ocena"
	"ocena/internal/parts/store"
	"ocena/internal/testenv/pgtest"
)

func TestFormat1IsUpgradedOrElseReadAsItIs(t *testing.T) {
	url := pgtest.URL(t)
	db := pgtest.Connect(t, url)
	folder, err := fs.Sub(migrations, "migrations")
	check(t, err)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, folder, goose.WithTableName(store.VersionTable))
	check(t, err)
	_, err = provider.UpTo(t.Context(), 2)
	check(t, err)
	_, err = db.Exec(`
		INSERT INTO runs (id, started_at, kind, agent, agent_model, git_sha) VALUES ('old', '2027-01-02T03:04:05.000000Z', 'run', 'main', 'm', '');
		INSERT INTO trial_rows (run, case_id, trial, outcome, graded_by, reason) VALUES (1, 'a', 1, 'pass', 'deterministic', '');
		INSERT INTO transcripts VALUES (1, 'a', 1, '{"transcript": {"turns": [{"input": "hi", "output": "hello"}]}}');
		CREATE VIEW their_own AS SELECT * FROM trials`)
	check(t, err)
	const theirRows = "SELECT t::text FROM their_own t"
	before := column(t, db, theirRows)

	migrations, err := os.ReadDir("migrations")
	check(t, err)
	newest := strconv.Itoa(len(migrations))
	for _, step := range []struct{ options, version string }{{"&default_transaction_read_only=on", "2"}, {"", newest}} {
		s := open(t, url+step.options)
		run, err := s.Newest(t.Context(), store.Filter{})
		check(t, err)
		trial, err := s.Trial(t.Context(), run, "a", 1)
		check(t, err)
		if trial.Outcome != ocena.Pass || trial.Transcript.Output() != "hello" {
			t.Errorf("the trial is %+v", trial)
		}
		if version := column(t, db, "SELECT max(version_id) FROM "+store.VersionTable); version[0] != step.version {
			t.Errorf("with %q the version is %s", step.options, version)
		}
	}
	if diff := cmp.Diff(before, column(t, db, theirRows)); diff != "" {
		t.Error(diff)
	}
}
