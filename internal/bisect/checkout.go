package bisect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ocena/internal/git"
)

// installed are the ignored folders that hold other people's code. What the
// project builds is never lent, since it would be today's code at every commit.
var installed = []string{".venv", "venv", "node_modules", "vendor", ".bundle"}

// Checkouts makes temporary worktrees of a project's repository.
type Checkouts struct {
	// top is the user's working tree, and project the project's folder within it.
	top, project string
	// lent are the paths from top that a checkout gets, unless it has its own.
	lent []string
}

// NewCheckouts finds what the project in dir needs beyond its commits: installed
// packages, .env files, and the extra paths.
func NewCheckouts(ctx context.Context, dir string, extra []string) (*Checkouts, error) {
	where, err := git.Run(ctx, dir, "rev-parse", "--show-toplevel", "--show-prefix")
	if err != nil {
		return nil, err
	}
	c := new(Checkouts)
	c.top, c.project, _ = strings.Cut(where, "\n")
	for _, name := range extra {
		if c.lent = append(c.lent, filepath.Join(c.project, name)); filepath.IsAbs(name) || !filepath.IsLocal(filepath.Join(c.project, name)) {
			return nil, fmt.Errorf("%s is outside the repository, so no checkout lacks it", name)
		}
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	// With no list of exclusions, this has the ignored files and the untracked.
	others, err := git.Run(ctx, c.top, "ls-files", "--others", "--directory", "-z")
	for name := range strings.SplitSeq(others, "\x00") {
		if base := path.Base(name); slices.Contains(installed, base) || base == ".env" || strings.HasPrefix(base, ".env.") {
			c.lent = append(c.lent, filepath.Clean(name))
		}
	}
	return c, err
}

// With calls use with the project's folder as of a commit, and then removes the
// checkout, even if ctx has ended.
func (c *Checkouts) With(ctx context.Context, sha string, use func(dir string) error) (err error) {
	temp, err := os.MkdirTemp("", "ocena-bisect-")
	if err != nil {
		return err
	}
	tree := filepath.Join(temp, filepath.Base(c.top))
	defer func() {
		// This fails if the worktree was never added, or if the agent has spoiled it.
		if _, failed := git.Run(context.WithoutCancel(ctx), c.top, "worktree", "remove", "--force", "--force", tree); failed != nil {
			_ = os.RemoveAll(tree) // reported below
			_, _ = git.Run(context.WithoutCancel(ctx), c.top, "worktree", "remove", "--force", "--force", tree)
		}
		err = errors.Join(err, os.RemoveAll(temp))
	}()
	if _, err := git.Run(ctx, c.top, "-c", "core.hooksPath="+temp, "worktree", "add", "--quiet", "--detach", tree, sha); err != nil {
		return err
	}
	dir := filepath.Join(tree, c.project)
	if _, err := os.Stat(dir); err != nil {
		return fmt.Errorf("%w: it has no folder %s", ErrSkip, c.project)
	}
	for _, name := range c.lent {
		if err := lend(filepath.Join(c.top, name), filepath.Join(tree, name), true); err != nil {
			return err
		}
	}
	return use(dir)
}

// lend makes to stand for from, unless it exists. A small file is copied, and a
// folder is made anew of links to its entries, so that a command which rewrites
// or empties either does not reach the user's own.
func lend(from, to string, top bool) error {
	info, err := os.Lstat(from)
	if _, taken := os.Lstat(to); err != nil || !errors.Is(taken, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	// A workspace's own packages are relative links, which must lead into the checkout.
	if target, err := os.Readlink(from); err == nil && !top {
		return os.Symlink(target, to)
	}
	switch {
	case info.Mode().IsRegular() && info.Size() <= 1<<20:
		content, err := os.ReadFile(from)
		return errors.Join(err, os.WriteFile(to, content, info.Mode().Perm()))
	case info.IsDir() && (top || strings.HasPrefix(info.Name(), "@")):
		entries, err := os.ReadDir(from)
		errs := []error{err, os.Mkdir(to, 0o777)}
		for _, entry := range entries {
			errs = append(errs, lend(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), false))
		}
		return errors.Join(errs...)
	}
	return os.Symlink(from, to)
}
