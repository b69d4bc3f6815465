package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"ocena/internal/parts/store"
)

// exports are the exported files that were named as runs. Each is read into a
// temporary database, so that it is never part of the project's history.
type exports struct {
	mu      sync.Mutex
	byPath  map[string]*store.Run
	closers []func() error
}

func (p *Project) openExport(ctx context.Context, path string) (*store.Run, error) {
	e := &p.exports
	e.mu.Lock()
	defer e.mu.Unlock()
	if run := e.byPath[path]; run != nil {
		return run, nil
	}
	dir, err := os.MkdirTemp("", "ocena-run-")
	if err != nil {
		return nil, err
	}
	s, err := p.OpenStore(ctx, filepath.Join(dir, "run.db"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	e.closers = append(e.closers, func() error { return errors.Join(s.Close(), os.RemoveAll(dir)) })
	s.Secrets = p.Secrets()
	run, _, err := s.Import(ctx, path, true)
	if err != nil {
		return nil, err
	}
	if e.byPath == nil {
		e.byPath = map[string]*store.Run{}
	}
	e.byPath[path] = run
	return run, nil
}

func (e *exports) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, closer := range e.closers {
		_ = closer() // the files that they were copies of are intact
	}
	e.byPath, e.closers = nil, nil
}

// FileOf is the exported file that a run was read from, or empty.
func (p *Project) FileOf(run *store.Run) string {
	p.exports.mu.Lock()
	defer p.exports.mu.Unlock()
	for path, held := range p.exports.byPath {
		if held == run {
			return path
		}
	}
	return ""
}

// Reference is how one run refers to another, from any folder: by its id, or by
// its file's path from the project folder.
func (p *Project) Reference(run *store.Run) string {
	if path := p.FileOf(run); path != "" {
		return p.Rel(path)
	}
	return run.ID
}

// ResolveReference finds the run behind a Reference.
func (p *Project) ResolveReference(ctx context.Context, reference string) (*store.Run, error) {
	if store.IsExport(p.Abs(reference)) {
		reference = p.Abs(reference)
	}
	return p.Resolve(ctx, reference, nil)
}
