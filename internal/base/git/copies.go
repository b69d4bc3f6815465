package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Copies finds where else the files of dir can be read: in the folders that hold
// the history of its repository, and at dir's place in each working tree.
func Copies(ctx context.Context, dir string) (history, places []string) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	top, found := topOf(dir)
	if !found {
		return nil, nil
	}
	// What git cannot tell, as when it is not installed, is at least closed at its usual place.
	history = []string{filepath.Join(top, ".git")}
	if common, err := Run(ctx, top, "rev-parse", "--path-format=absolute", "--git-common-dir"); err == nil {
		history = append(history, filepath.Clean(common))
	}
	inside, _ := filepath.Rel(top, dir) // top is above dir
	trees, _ := Run(ctx, top, "worktree", "list", "--porcelain")
	for line := range strings.Lines(trees) {
		if tree, found := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree "); found {
			places = append(places, filepath.Join(tree, inside))
		}
	}
	return history, places
}
