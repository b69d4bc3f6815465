package attachment

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ocena"
	"ocena/internal/base/disk"
	"ocena/internal/base/strict"
)

// Loader reads the attachments of a project's folder, each file once. It keeps
// no bytes: they are read again when they are wanted.
type Loader struct {
	Dir    string
	loaded map[string]loaded
}

type loaded struct {
	attachment ocena.Attachment
	err        error
}

// Load fills in an attachment of which only the Path is known. Its errors start with that.
func (l *Loader) Load(a *ocena.Attachment) error {
	known, found := l.loaded[a.Path]
	if !found {
		known.attachment, known.err = load(l.Dir, a.Path)
		if l.loaded == nil {
			l.loaded = map[string]loaded{}
		}
		l.loaded[a.Path] = known
	}
	if known.err != nil {
		return fmt.Errorf("%s %w", strict.Quote(a.Path), known.err)
	}
	*a = known.attachment
	return nil
}

func load(dir, file string) (ocena.Attachment, error) {
	data, err := read(dir, file)
	if err != nil {
		return ocena.Attachment{}, err
	}
	a, err := New(filepath.Base(file), data)
	a.Path = file
	hashed := ocena.Content{Hash: a.Content.Hash, Size: a.Content.Size}
	a.Content = hashed.From(func() ([]byte, error) {
		data, err := read(dir, file)
		if err != nil || !hashed.Is(data) {
			return nil, fmt.Errorf("%s has changed since it was loaded; start again", file)
		}
		return data, nil
	})
	return a, err
}

var errOutside = errors.New("is outside the project; copy the file into it, and give its path from the project folder")

// read follows links, but not out of dir: a case file must not be able to send away any file of the machine's.
func read(dir, file string) ([]byte, error) {
	if !filepath.IsLocal(file) {
		return nil, errOutside
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	target, err := filepath.EvalSymlinks(filepath.Join(dir, file))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("does not exist; an attachment's path starts at the project folder, which holds evals/")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	if inside, err := filepath.Rel(dir, target); err != nil || !filepath.IsLocal(inside) {
		return nil, errOutside
	}
	return readRegular(target)
}

func readRegular(file string) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot be read: %w", err)
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a file; name each file that is to be attached")
	case info.Size() > MaxBytes:
		return nil, ErrTooLarge
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return data, nil
}

// PathIn is where an attachment is kept in a folder: under its hash, so that
// each is there once, and with its name, as far as any file system allows that.
func PathIn(folder string, a ocena.Attachment) string {
	const longest = 60
	name := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, strings.Trim(a.Name, ". "))
	if name == "" || len(name) > longest {
		name = "attachment" + Extension(a)
	}
	return path.Join(folder, ocena.Digest([]byte(a.Content.Hash))[:16], name)
}

// Write puts an attachment at its Path in a project's folder.
func Write(dir string, a ocena.Attachment) error {
	file, err := a.Read()
	if err != nil {
		return err
	}
	target := filepath.Join(dir, a.Path)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return disk.Replace(target, 0o666, func(w io.Writer) error {
		_, err := w.Write(file.Data)
		return err
	})
}
