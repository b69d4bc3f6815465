package postgres

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"ocena"
	"ocena/internal/parts/store"
	"ocena/internal/parts/store/sqlite"
	"ocena/internal/parts/store/storetest"
	"ocena/internal/testenv/pgtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) *store.Store {
	s, err := Open(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func column(t *testing.T, db *sql.DB, query string) (values []string) {
	t.Helper()
	rows, err := db.Query(query)
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		check(t, rows.Scan(&values[len(values)-1]))
	}
	check(t, rows.Err())
	return values
}

func begin(t *testing.T, s *store.Store) *store.Run {
	run := &store.Run{StartedAt: time.Now(), Kind: store.KindRun}
	check(t, s.Create(t.Context(), run, "{}", nil))
	return run
}

func passed(id string, n int) *ocena.Trial {
	return &ocena.Trial{Result: ocena.Result{CaseID: id, N: n, Outcome: ocena.Pass}, Verdicts: make([]ocena.Verdict, 3)}
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Database {
		url := pgtest.URL(t)
		return storetest.Database{Open: func() *store.Store { return open(t, url) }, SQL: pgtest.Connect(t, url)}
	})
}

func TestSchemaIsSQLitesTwin(t *testing.T) {
	url, path := pgtest.URL(t), filepath.Join(t.TempDir(), "twin")
	open(t, url)
	twin, err := sqlite.Open(t.Context(), path)
	check(t, err)
	check(t, twin.Close())
	file, err := sql.Open("sqlite", path)
	check(t, err)
	defer file.Close()
	want := column(t, file, `SELECT m.name || '.' || c.name FROM sqlite_schema m, pragma_table_info(m.name) c
		WHERE m.name NOT IN ('adopted_results', 'sqlite_sequence') ORDER BY m.name, c.cid`)
	got := column(t, pgtest.Connect(t, url), `SELECT table_name || '.' || column_name FROM information_schema.columns
		WHERE table_schema = current_schema() AND table_name NOT IN ('offers', 'workers', 'paces') ORDER BY table_name, ordinal_position`)
	if diff := cmp.Diff(want, got); diff != "" || !slices.Contains(got, "results.passed") {
		t.Errorf("(-SQLite +PostgreSQL)\n%s", diff)
	}
}

func TestManyOpenANewDatabaseAtOnce(t *testing.T) {
	url := pgtest.URL(t)
	var wait sync.WaitGroup
	for range 6 {
		wait.Go(func() {
			if s, err := Open(t.Context(), url); err != nil {
				t.Error(err)
			} else {
				s.Close()
			}
		})
	}
	wait.Wait()
}

func TestOthersSchemasAreLeftUntouched(t *testing.T) {
	for complaint, script := range map[string]string{
		"not ocena's":   "CREATE TABLE customers (id int)",
		"a newer ocena": "CREATE TABLE ocena_migrations AS SELECT 999 AS version_id",
	} {
		url := pgtest.URL(t)
		db := pgtest.Connect(t, url)
		_, err := db.Exec(script)
		check(t, err)
		if _, err := Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("after %s: %v", script, err)
		}
		if tables := column(t, db, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"); len(tables) != 1 {
			t.Errorf("after %s the tables are %v", script, tables)
		}
	}
}

func TestErrorsAreClearAndHoldNoPassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	closed := listener.Addr().String()
	listener.Close()
	try := func(url, want string) {
		t.Helper()
		_, err := Open(t.Context(), url)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gives: %v", url, err)
		}
	}
	try("postgres://me:hunter2@"+closed+"/db", "check that the server is running")
	try("postgres://"+closed+"/db?password=hunter2&sslmode=maybe", "options")
	try("postgres://me:hunter2@"+closed+"/db?sslmode=maybe", "sslmode")
	for _, password := range []string{"12/hunter2", "a@hunter2", "1?hunter2", "1#hunter2", "%hunter2"} {
		try("postgres://me:"+password+"@"+closed+"/db", "percent-encoded")
	}
	server, _ := url.Parse(pgtest.Require(t))
	server.Path = "/no_such_database"
	try(server.String(), "createdb")
	server.User = url.UserPassword("no_such_user", "hunter2")
	try(server.String(), "check the user and password")
}

func TestIDs(t *testing.T) {
	s := open(t, pgtest.URL(t))
	var long strings.Builder // of hashes, which do not compress
	for i := 0; long.Len() <= maxID; i++ {
		long.WriteString(ocena.Digest(fmt.Append(nil, i)))
	}
	run := &store.Run{Label: strings.Repeat(long.String(), 5)}
	if err := s.Create(t.Context(), run, "{}", []ocena.Case{{ID: long.String()}}); err == nil || !strings.Contains(err.Error(), "shorten it") {
		t.Errorf("an id that is too long gives %v", err)
	}
	check(t, s.Create(t.Context(), run, "{}", nil))
	want := []string{"B", "_c", "a", "a b", "a-a", "ab", "nul\uFFFD", "z" + long.String()[:maxID-1], "é"}
	for _, id := range slices.Backward(want) {
		check(t, s.Recorder(run).Save(passed(strings.ReplaceAll(id, "\uFFFD", "\x00"), 1)))
	}
	check(t, s.Flush())
	results, err := s.Results(t.Context(), run)
	check(t, err)
	if !slices.EqualFunc(results, want, func(r ocena.Result, id string) bool { return r.CaseID == id }) {
		t.Errorf("got %v", results)
	}
}

func TestFewRoundTrips(t *testing.T) {
	address, _ := url.Parse(pgtest.URL(t))
	server := address.Host
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer relay.Close()
	var trips atomic.Int64
	go func() {
		for client, err := relay.Accept(); err == nil; client, err = relay.Accept() {
			upstream, err := net.Dial("tcp", server)
			if err != nil {
				return
			}
			var asked atomic.Bool
			go func() {
				_, _ = io.Copy(io.MultiWriter(tap(func() { asked.Store(true) }), upstream), client)
				upstream.Close()
			}()
			count := tap(func() {
				if asked.Swap(false) {
					trips.Add(1)
				}
			})
			go func() { _, _ = io.Copy(io.MultiWriter(count, client), upstream) }()
		}
	}()
	address.Host = relay.Addr().String()
	s := open(t, address.String())
	recorder := s.Recorder(begin(t, s))
	const trials = 20
	trips.Store(0)
	for n := range trials {
		check(t, errors.Join(recorder.Save(passed("a", n+1)), s.Flush()))
	}
	// Even a trial that is committed alone takes three; the rest prepare statements.
	if got := trips.Load(); got < trials || got > 4*trials {
		t.Errorf("%d trials took %d round trips", trials, got)
	}
}

type tap func()

func (f tap) Write(data []byte) (int, error) { f(); return len(data), nil }

func TestARestartLosesNeitherTrialsNorTheLock(t *testing.T) {
	server := pgtest.Start(t)
	s := open(t, server.URL)
	run := begin(t, s)
	unlock, err := s.Lock(t.Context(), run.ID)
	check(t, err)
	var saved int
	var restarted atomic.Bool
	var saver sync.WaitGroup
	saver.Go(func() {
		for more := true; more; {
			more = !restarted.Load()
			saved++
			if err := errors.Join(s.Recorder(run).Save(passed("a", saved)), s.Flush()); err != nil {
				t.Error(err)
				return
			}
		}
	})
	server.Restart()
	restarted.Store(true)
	saver.Wait()
	if results, err := s.Results(t.Context(), run); len(results) != saved {
		t.Errorf("%d of %d trials are stored: %v", len(results), saved, err)
	}

	for db := pgtest.Connect(t, server.URL); column(t, db, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'") == nil; {
		time.Sleep(20 * time.Millisecond)
	}
	if _, err := s.Lock(t.Context(), run.ID); !errors.Is(err, store.ErrLocked) {
		t.Errorf("a second lock gives %v", err)
	}
	unlock()
	unlock, err = s.Lock(t.Context(), run.ID)
	check(t, err)
	unlock()
}

func TestPatienceEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		absence.Store(nil)
		defer absence.Store(nil)
		start := time.Now()
		for range 3 {
			if err := Retry(t.Context(), func() error { return io.ErrUnexpectedEOF }); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Error(err)
			}
		}
		if took := time.Since(start); took < patience || took > patience+time.Second {
			t.Errorf("three calls waited %s in all", took)
		}
	})
}
