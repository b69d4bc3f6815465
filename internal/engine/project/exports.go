package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"ocena/internal/parts/store"
)

// openExport reads an exported run into a temporary database, so that it is
// never part of the project's history.
func (p *Project) openExport(ctx context.Context, path string) (*store.Run, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if run := p.exports[path]; run != nil {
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
	p.closers = append(p.closers, func() error { return errors.Join(s.Close(), os.RemoveAll(dir)) })
	s.Secrets = p.Secrets()
	run, _, err := s.Import(ctx, path, true)
	if err != nil {
		return nil, err
	}
	if p.exports == nil {
		p.exports = map[string]*store.Run{}
	}
	p.exports[path] = run
	return run, nil
}

// FileOf is the exported file that a run was read from, or empty.
func (p *Project) FileOf(run *store.Run) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	for path, held := range p.exports {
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
