package hook

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"ocena/internal/base/git"
	"ocena/internal/base/plain"
)

// requireTree says how the working tree differs from a commit, if it does. Every
// file counts, whatever hook.paths says, since any may be what makes a run pass.
func requireTree(ctx context.Context, paths *Paths, commit string) error {
	changed, untracked, err := git.Unlike(ctx, paths.Top, commit)
	if err != nil {
		return err
	}
	untracked = slices.DeleteFunc(untracked, isLeftover)
	differing := slices.DeleteFunc(slices.Concat(changed, untracked), paths.Bookkeeping)
	if len(differing) == 0 {
		return nil
	}
	return fmt.Errorf("the working tree differs from %s in %s.\n"+
		"Commit that, set it aside with `git stash -u`, or check out what you push. "+
		"Untracked files that git ignores do not count", git.Short(commit), plain.List(differing))
}

// isLeftover reports whether an untracked file is one that an editor, an
// interpreter or the last run has left.
func isLeftover(file string) bool {
	return strings.HasPrefix(path.Base(file), ".") || strings.HasSuffix(file, "~") ||
		strings.HasSuffix(file, ".log") || strings.Contains(file, "__pycache__/")
}
