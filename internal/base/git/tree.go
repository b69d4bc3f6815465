package git

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
)

// Locate gives the top of the working tree that holds dir, and dir's path from
// there, with slashes. Neither holds a symbolic link.
func Locate(ctx context.Context, dir string) (top, folder string, err error) {
	top, err = Run(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", "", fmt.Errorf("%s is not in a git working tree: %w", dir, err)
	}
	prefix, err := Run(ctx, dir, "rev-parse", "--show-prefix")
	return filepath.Clean(top), path.Clean(prefix), err
}

// WouldCommit reports whether git would commit a file, unlike one in .git or one that it ignores.
func WouldCommit(ctx context.Context, dir, file string) bool {
	// It fails for a file outside the tree.
	listed, _ := Run(ctx, dir, "ls-files", "--cached", "--others", "--exclude-standard", "--", ":(literal)"+file)
	return listed != ""
}
