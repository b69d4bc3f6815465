package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Ignore makes sure that the .gitignore in dir lists a pattern.
func Ignore(dir, pattern string) error {
	path := filepath.Join(dir, ".gitignore")
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(old)) {
		if strings.TrimSpace(line) == pattern {
			return nil
		}
	}
	if len(old) > 0 && old[len(old)-1] != '\n' {
		pattern = "\n" + pattern
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(pattern + "\n")
	return errors.Join(err, file.Close())
}
