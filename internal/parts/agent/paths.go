package agent

import (
	"os"
	"path/filepath"
	"strings"

	"ocena/internal/base/disk"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// words splits a command that was written as one line, such as "uv run python".
func words(dir string, argv []string) []string {
	if fields := strings.Fields(argv[0]); len(argv) == 1 && len(fields) > 1 && !exists(disk.From(dir, argv[0])) {
		return fields
	}
	return argv
}

// foldersAbove lists the folders from a file's own up to the top of its
// repository or, outside one, the project folder.
func foldersAbove(dir, file string) []string {
	dir, _ = filepath.Abs(dir) // fails only if there is no current folder
	var folders []string
	inProject := 1
	for folder := filepath.Dir(disk.From(dir, file)); ; folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		if folder == dir {
			inProject = len(folders)
		}
		if exists(filepath.Join(folder, ".git")) {
			return append(folders, dir)
		}
		if folder == filepath.Dir(folder) {
			return append(folders[:inProject], dir)
		}
	}
}
