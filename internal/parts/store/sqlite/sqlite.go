// Package sqlite keeps a store in one SQLite file.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"ocena/internal/parts/store"
)

//go:embed migrations/*.sql
var migrations embed.FS

// In WAL mode, NORMAL loses nothing when the process dies, and never corrupts
// the file when the power does. Immediate transactions wait for their turn
// instead of failing halfway.
const options = "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(NORMAL)"

// Open opens the file at path, creating or upgrading it as needed. A file that
// is not ocena's is left untouched.
func Open(ctx context.Context, path string) (*store.Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	idle := 8
	if sealed(path) {
		// Such a connection never sees its owner's later writes, so none is kept.
		uri.RawQuery, idle = "mode=ro&immutable=1", 0
	}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(idle)
	s := store.New(db, store.Dialect{Name: path, Goose: goose.DialectSQLite3, Migrations: migrations, Advice: advice,
		Shrink: []string{"VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"}})

	// Two processes may set up a new file at once. The loser looks again.
	for attempt := 1; ; attempt++ {
		if err = prepare(ctx, s, db, path); err == nil {
			return s, nil
		}
		if code := codeOf(err); attempt == 20 || (code != codes.SQLITE_BUSY && code != codes.SQLITE_ERROR) {
			return nil, errors.Join(s.Explain(err), db.Close())
		}
		time.Sleep(time.Duration(attempt) * 5 * time.Millisecond)
	}
}

// sealed reports whether the file is whole without a log, and not ours to write.
// Even to read it, SQLite would make files beside it. That fails in a read-only
// folder, and elsewhere leaves read-only files that lock its owner out.
func sealed(path string) bool {
	_, missing := os.Stat(path)
	_, noLog := os.Stat(path + "-wal")
	return missing == nil && noLog != nil && (!writable(path) || !writable(filepath.Dir(path)))
}

func prepare(ctx context.Context, s *store.Store, db *sql.DB, path string) error {
	if err := recognise(ctx, db, path); err != nil {
		return err
	}
	if current, err := s.Current(ctx); current || err != nil {
		return err
	}
	// A migration would take a damaged table of versions for a missing one, and retry for minutes.
	if _, err := db.ExecContext(ctx, "SELECT max(version_id) FROM "+store.VersionTable); err != nil && codeOf(err) != codes.SQLITE_ERROR {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return s.Migrate(ctx)
}

// codeOf is the primary result code of a driver's error, or 0.
func codeOf(err error) int {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func advice(err error) string {
	const elsewhere = "or name another file with --db"
	switch codeOf(err) {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return "the disk is full or failing; what was saved is intact, so free some space and try again; a run that stopped goes on with `ocena run --resume`"
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		return fmt.Sprintf("check that the file and its folder exist and can be written, %s", elsewhere)
	case codes.SQLITE_NOTADB:
		return fmt.Sprintf("it was left untouched; move it away, %s", elsewhere)
	case codes.SQLITE_CORRUPT:
		return fmt.Sprintf("the file is damaged; restore a backup, try the sqlite3 shell's .recover, %s", elsewhere)
	case codes.SQLITE_BUSY:
		return "another program has held it locked for a minute; close that program"
	}
	return ""
}
