package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"ocena/internal/parts/store"
)

// Import adds an exported run to the database, and reports whether it was new.
func (a *App) Import(ctx context.Context, path string) (run *store.Run, added bool, err error) {
	s, err := a.Store(ctx)
	if err != nil {
		return nil, false, err
	}
	return s.Import(ctx, path, false)
}

// borrowed are the exported files that were named as runs. Each is read into a
// temporary database, so that it is never part of the project's history.
type borrowed struct {
	mu      sync.Mutex
	byPath  map[string]*store.Run
	closers []func() error
}

func (a *App) borrow(ctx context.Context, path string) (*store.Run, error) {
	b := &a.borrowed
	b.mu.Lock()
	defer b.mu.Unlock()
	if run := b.byPath[path]; run != nil {
		return run, nil
	}
	dir, err := os.MkdirTemp("", "ocena-run-")
	if err != nil {
		return nil, err
	}
	s, err := a.env.OpenStore(ctx, filepath.Join(dir, "run.db"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	b.closers = append(b.closers, func() error { return errors.Join(s.Close(), os.RemoveAll(dir)) })
	s.Secrets = a.Secrets()
	run, _, err := s.Import(ctx, path, true)
	if err != nil {
		return nil, err
	}
	if b.byPath == nil {
		b.byPath = map[string]*store.Run{}
	}
	b.byPath[path] = run
	return run, nil
}

// pathOf is the file that a run was read from, or empty.
func (b *borrowed) pathOf(run *store.Run) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	for path, held := range b.byPath {
		if held == run {
			return path
		}
	}
	return ""
}

func (b *borrowed) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, closer := range b.closers {
		_ = closer() // the files that they were copies of are intact
	}
	b.byPath, b.closers = nil, nil
}

// keptName is how one run refers to another, from any folder: by its id, or by
// its file's path from the project folder.
func (a *App) keptName(run *store.Run) string {
	if path := a.borrowed.pathOf(run); path != "" {
		return a.Rel(path)
	}
	return run.ID
}

// resolveKept finds the run behind a keptName.
func (a *App) resolveKept(ctx context.Context, name string) (*store.Run, error) {
	if store.IsExport(a.abs(name)) {
		name = a.abs(name)
	}
	return a.Resolve(ctx, name, nil)
}
