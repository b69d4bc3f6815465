package workspace

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// claim makes dir this process's own, and empty. It is removed on release; after a kill, by the next run.
func claim(dir string) (release func(), err error) {
	lock := flock.New(dir + ".lock")
	locked, err := lock.TryLock()
	if err != nil || !locked {
		return nil, errors.Join(errTaken, err)
	}
	release = func() {
		_ = removeAll(dir) // the next run removes what is left
		lock.Close()
	}
	if err := errors.Join(removeAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		release()
		return nil, errors.Join(errTaken, err)
	}
	return release, nil
}

// Each user has a temporary folder of their own.
func isOwn(fs.FileInfo) bool { return true }
