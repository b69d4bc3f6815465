// Package disk changes files so that neither a crash nor a second process can
// leave half a change.
package disk

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Replace writes a file in one step: it stays as it was unless all was written.
// A file that exists keeps its mode, and a new one gets perm.
func Replace(path string, perm fs.FileMode, write func(io.Writer) error) error {
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf("%s.%d.tmp", filepath.Base(path), os.Getpid()))
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	if old, missing := os.Stat(path); missing == nil {
		err = file.Chmod(old.Mode())
	}
	out := bufio.NewWriter(file)
	if err == nil {
		err = write(out)
	}
	if err == nil {
		err = errors.Join(out.Flush(), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// Locked does work while no other process does any on the same path.
func Locked(ctx context.Context, path string, work func() error) error {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", path, err)
	}
	return errors.Join(work(), lock.Close())
}
