package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"ocena"
)

// filesInBatch is how many files are worth a goroutine.
const filesInBatch = 128

// write fills an empty folder. Links come last, so that nothing is written
// through one, even where names differ only in letter case.
func (f files) write(dir string) error {
	at := func(name string) string { return filepath.Join(dir, filepath.FromSlash(name)) }
	folders := f.folders()
	var plain, links []string
	for _, name := range f.names() {
		switch f[name].kind {
		case ocena.EmptyFolder:
			folders[name] = true
		case ocena.Link:
			links = append(links, name)
		default:
			plain = append(plain, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if err := os.Mkdir(at(name), 0o777); err != nil {
			return err
		}
	}
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(plain, filesInBatch) {
		writers.Go(func() error {
			for _, name := range batch {
				if err := f[name].create(at(name)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	for _, name := range links {
		if err := os.Symlink(filepath.FromSlash(string(f[name].data)), at(name)); err != nil {
			return err
		}
	}
	return nil
}

func (f file) create(location string) error {
	mode := fs.FileMode(0o666)
	if f.kind == ocena.Executable {
		mode = 0o777
		// A process that is started meanwhile would hold the file open, and it could not be run.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	// O_NONBLOCK means nothing to a file, and saves Go four calls to set and clear it.
	created, err := os.OpenFile(location, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
	if err != nil {
		return err
	}
	_, err = created.Write(f.data)
	return errors.Join(err, created.Close())
}

// removeAll also removes what was made read-only, as Go's module cache is.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = inRoot(dir, func(root *os.Root) error { // RemoveAll reports what is left
		return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
	})
	return os.RemoveAll(dir)
}
