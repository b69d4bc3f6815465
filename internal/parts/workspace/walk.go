package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"

	"ocena"
	"ocena/internal/base/strict"
)

// maxPathBytes keeps a path within what every system can make again.
const maxPathBytes = 800

// walker reads a folder through an os.Root, so that no link leads it out, even one made meanwhile.
type walker struct {
	rules ignoreRules
	// learns says that each .gitignore on the way adds to the rules.
	learns bool
	// visit is given each file, link and empty folder. The data is its own only until it returns.
	visit func(name string, f file) error

	leftOut []string
	buffer  bytes.Buffer
}

// folder visits what is in dir, whose path is prefix, and reports whether there was anything.
func (w *walker) folder(dir *os.Root, prefix string) (found bool, err error) {
	entries, err := fs.ReadDir(dir.FS(), ".")
	if err != nil {
		return false, err
	}
	if w.learns && slices.ContainsFunc(entries, isIgnoreFile) {
		rules, err := w.read(dir, ".gitignore")
		if err != nil {
			return false, err
		}
		w.rules = append(w.rules, parseIgnore(prefix, string(rules.data))...)
	}
	for _, entry := range entries {
		name := prefix + entry.Name()
		special := entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0
		if special || w.rules.ignores(name, entry.IsDir()) {
			w.leftOut = append(w.leftOut, name)
			continue
		}
		err := w.entry(dir, entry, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a process that still runs may remove its files
			return false, err
		}
		found = found || err == nil
	}
	return found, nil
}

func isIgnoreFile(entry fs.DirEntry) bool {
	return entry.Name() == ".gitignore" && entry.Type().IsRegular()
}

func (w *walker) entry(dir *os.Root, entry fs.DirEntry, name string) error {
	switch {
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not UTF-8", name)
	case len(name) > maxPathBytes:
		return fmt.Errorf("the path %s is over the limit of %d bytes", strict.Quote(name), maxPathBytes)
	case entry.IsDir():
		return w.subfolder(dir, entry.Name(), name)
	}
	read := w.read
	if entry.Type() == fs.ModeSymlink {
		read = readLink
	}
	f, err := read(dir, entry.Name())
	if err != nil {
		return fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	return w.visit(name, f)
}

func (w *walker) subfolder(parent *os.Root, base, name string) error {
	dir, err := parent.OpenRoot(base)
	if err != nil {
		return fmt.Errorf("%s: %w", name, withoutPath(err))
	}
	defer dir.Close()
	found, err := w.folder(dir, name+"/")
	if found || err != nil {
		return err
	}
	return w.visit(name, file{kind: ocena.EmptyFolder})
}

func readLink(dir *os.Root, base string) (file, error) {
	target, err := dir.Readlink(base)
	return file{ocena.Link, []byte(filepath.ToSlash(target))}, err
}

func (w *walker) read(dir *os.Root, base string) (file, error) {
	// It may have become a pipe since it was listed, and opening one waits.
	opened, err := dir.OpenFile(base, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return file{}, err
	}
	defer opened.Close()
	info, err := opened.Stat()
	switch {
	case err != nil:
		return file{}, err
	case !info.Mode().IsRegular():
		return file{}, errors.New("it changed while it was read")
	case info.Size() > MaxFixtureBytes:
		return file{}, fmt.Errorf("it is over the limit of %s", strict.Size(MaxFixtureBytes))
	}
	w.buffer.Reset()
	w.buffer.Grow(int(info.Size()) + bytes.MinRead)
	_, err = w.buffer.ReadFrom(io.LimitReader(opened, info.Size()))
	if info.Mode()&0o100 != 0 {
		return file{ocena.Executable, w.buffer.Bytes()}, err
	}
	return file{ocena.PlainFile, w.buffer.Bytes()}, err
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
