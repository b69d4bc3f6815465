package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"ocena"
)

// ErrLocked means that another process holds a run.
var ErrLocked = errors.New("still under way in another process")

// Lock keeps other processes from resuming a run that is under way, until it is
// unlocked or this process dies.
func (s *Store) Lock(ctx context.Context, runID string) (unlock func(), err error) {
	lock := s.dialect.Lock
	if lock == nil {
		lock = s.lockFile
	}
	err = s.retry(ctx, func() (err error) {
		unlock, err = lock(ctx, runID)
		return err
	})
	if errors.Is(err, ErrLocked) {
		return nil, fmt.Errorf("run %s is %w", runID, err)
	}
	return unlock, s.Explain(err)
}

// lockFile serves a database that only one machine uses.
func (s *Store) lockFile(_ context.Context, runID string) (func(), error) {
	file := flock.New(filepath.Join(os.TempDir(), "ocena-"+ocena.Digest([]byte(runID+s.dialect.Name))+".lock"))
	locked, err := file.TryLock()
	if err != nil {
		return func() {}, nil //nolint:nilerr // a system with nowhere to lock can still run
	}
	if !locked {
		return nil, ErrLocked
	}
	return func() {
		_ = os.Remove(file.Path()) // an empty file in the temporary folder harms nothing
		_ = file.Close()
	}, nil
}
