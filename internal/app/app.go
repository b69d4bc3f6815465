// Package app assembles settings into parts, and holds the operations that the
// commands and the pages share, a file each.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ocena/internal/base/config"
	"ocena/internal/base/git"
	"ocena/internal/base/redact"
	"ocena/internal/engine/fleet"
	"ocena/internal/parts/check"
	"ocena/internal/parts/store"
)

// Folder holds a project's cases, settings and results.
const Folder = "evals"

// ErrNoRuns means that nothing has been stored yet.
var ErrNoRuns = errors.New("no runs are stored yet; type `ocena run` to make one")

// Env is what the outside world gives an App.
type Env struct {
	// Dir is where the search for the project starts.
	Dir string
	// DB is a path or a postgres:// URL; empty means the project's own file.
	DB     string
	Getenv func(string) string
	Now    func() time.Time
	// OpenStore is wired in by the binary, so that no other package links a driver.
	OpenStore func(ctx context.Context, target string) (*store.Store, error)
	// OpenFleet is wired in likewise, and reaches the workers of an open database.
	OpenFleet func(ctx context.Context, url string) (fleet.Fleet, error)
	// Warn is told what a person should know, though nothing has failed.
	Warn func(text string)
}

// App is one project. It is safe for concurrent use.
type App struct {
	// Dir is the project folder: the one that holds evals/, or else Env.Dir.
	Dir string
	// Settings are read on first use.
	Settings func() (*config.Settings, error)
	// Secrets are the values that must not be stored or shown. They are nil
	// where the settings cannot be read, and then nothing runs.
	Secrets func() *redact.Secrets

	env   Env
	host  Host
	mu    sync.Mutex
	store *store.Store

	borrowed borrowed
}

// New finds the project from env.Dir upward. It reads nothing yet.
func New(env Env) *App {
	a := &App{Dir: env.Dir, env: env}
	for dir := env.Dir; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, Folder)); err == nil && info.IsDir() {
			a.Dir = dir
			break
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if a.env.Warn == nil {
		a.env.Warn = func(string) {}
	}
	a.Settings = sync.OnceValues(a.loadSettings)
	a.Secrets = sync.OnceValue(a.secrets)
	return a
}

func (a *App) loadSettings() (*config.Settings, error) {
	return config.Load(a.Dir, a.env.Getenv, check.Validate)
}

func (a *App) secrets() *redact.Secrets {
	values := map[string]string{WebhookVariable: a.env.Getenv(WebhookVariable), "OCENA_TOKEN": a.env.Getenv("OCENA_TOKEN")}
	if settings, err := a.Settings(); err == nil {
		maps.Copy(values, settings.Secrets())
	}
	if address, err := url.Parse(a.env.DB); err == nil {
		password, _ := address.User.Password()
		values["OCENA_DB"] = cmp.Or(address.Query().Get("password"), password)
	}
	if IsURL(a.env.DB) {
		values["PGPASSWORD"] = a.env.Getenv("PGPASSWORD")
	}
	return redact.NewSecrets(values)
}

// Path is the path of a file in evals/.
func (a *App) Path(name string) string { return filepath.Join(a.Dir, Folder, name) }

// Ignore creates evals/ if need be, and makes git ignore a pattern in it.
// Whatever creates an ignored file calls it first.
func (a *App) Ignore(pattern string) error {
	if err := os.MkdirAll(a.Path(""), 0o777); err != nil {
		return err
	}
	return git.Ignore(a.Path(""), pattern)
}

// IsURL reports whether a --db value names a server rather than a file.
func IsURL(db string) bool {
	return strings.HasPrefix(db, "postgres://") || strings.HasPrefix(db, "postgresql://")
}

func (a *App) database() string {
	if a.env.DB == "" {
		return a.Path("results.db")
	}
	if IsURL(a.env.DB) || filepath.IsAbs(a.env.DB) {
		return a.env.DB
	}
	return filepath.Join(a.env.Dir, a.env.DB)
}

// Store opens the database, creating it if need be.
func (a *App) Store(ctx context.Context) (*store.Store, error) { return a.open(ctx, true) }

// Stored opens the database, or returns ErrNoRuns rather than create one.
func (a *App) Stored(ctx context.Context) (*store.Store, error) { return a.open(ctx, false) }

func (a *App) open(ctx context.Context, create bool) (*store.Store, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.store != nil {
		return a.store, nil
	}
	// Taken for a path, it would put a password into a file's name.
	if !IsURL(a.env.DB) && (strings.Contains(a.env.DB, "://") || strings.Contains(a.env.DB, "password=") || strings.Contains(a.env.DB, "dbname=")) {
		return nil, errors.New("--db and OCENA_DB take the path of a SQLite file, or a URL that begins with postgres://")
	}
	target := a.database()
	if _, err := os.Stat(target); !IsURL(target) && errors.Is(err, fs.ErrNotExist) && !create {
		if a.env.DB != "" {
			return nil, fmt.Errorf("%s does not exist: %w", target, ErrNoRuns)
		}
		return nil, ErrNoRuns
	}
	if create && a.env.DB == "" {
		if err := a.Ignore("results.db*"); err != nil {
			return nil, fmt.Errorf("%w; make the folder writable, or name another file with --db", err)
		}
	}
	opened, err := a.env.OpenStore(ctx, target)
	if err != nil {
		return nil, err
	}
	opened.Secrets = a.Secrets()
	a.store = opened
	return opened, nil
}

// Close commits what is queued and closes the database.
func (a *App) Close() error {
	a.borrowed.close()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.store == nil {
		return nil
	}
	opened := a.store
	a.store = nil
	return opened.Close()
}

// gitState leaves out the files that ocena itself writes, as they change
// nothing about the agent.
func (a *App) gitState(ctx context.Context) (git.State, error) {
	own := []string{a.database(), a.Path(".gitignore"), a.Path("labels.jsonl"), a.Path("drafts.jsonl")}
	return git.Read(ctx, a.Dir, func(path string) bool {
		for _, prefix := range own {
			if strings.HasPrefix(path, prefix) {
				return true
			}
		}
		// An exported baseline would otherwise keep every later run from being one.
		return strings.HasPrefix(filepath.Ext(path), ".json") && store.IsExport(path)
	})
}
