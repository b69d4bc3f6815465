package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Journal is a folder of notes on changes that take several steps. A note is
// written before the first step and removed after the last, so one that is found
// later says what a killed process left to finish. Git ignores the folder.
type Journal string

func (j Journal) path(name string) string { return filepath.Join(string(j), name+".json") }

// Begin writes a note, in place of any of that name.
func (j Journal) Begin(name string, note any) error {
	if err := os.MkdirAll(string(j), 0o777); err != nil {
		return err
	}
	ignore := filepath.Join(string(j), ".gitignore")
	if info, err := os.Stat(ignore); err != nil || info.Size() == 0 {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o666); err != nil {
			return err
		}
	}
	return Replace(j.path(name), 0o600, func(w io.Writer) error { return json.NewEncoder(w).Encode(note) })
}

// End removes a note, if it is there.
func (j Journal) End(name string) error {
	if err := os.Remove(j.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Read decodes a note, and reports whether there is one.
func (j Journal) Read(name string, note any) (found bool, err error) {
	data, err := os.ReadFile(j.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if err := json.Unmarshal(data, note); err != nil {
		return false, fmt.Errorf("%s is damaged, so remove it: %w", j.path(name), err)
	}
	return true, nil
}

// Names lists the notes whose names have the prefix.
func (j Journal) Names(prefix string) (names []string) {
	entries, _ := os.ReadDir(string(j)) // most projects have no such folder
	for _, entry := range entries {
		name, isNote := strings.CutSuffix(entry.Name(), ".json")
		if isNote && strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}
