package bisect

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"ocena/internal/base/git"
	"ocena/internal/engine/project"
)

// tempPrefix begins the name of a search's temporary folder, and of the journal's note on it.
const tempPrefix = "ocena-bisect-"

// leftover is what a killed search leaves: a folder with copies of .env files, and a worktree in it.
type leftover struct {
	Temp string `json:"temp"`
	Tree string `json:"tree"`
}

func (l leftover) lock() *flock.Flock { return flock.New(l.Temp + ".lock") }

// track notes the checkouts in the project's journal until done is called.
func (c *Checkouts) track(p *project.Project) (done func()) {
	left := leftover{c.temp, c.tree}
	lock := left.lock()
	name := filepath.Base(c.temp)
	if held, _ := lock.TryLock(); held {
		_ = p.Journal().Begin(name, left) // a read-only project can still be searched
	}
	return func() {
		if c.Close() == nil {
			_ = p.Journal().End(name) // or else the next command does
		}
		_ = lock.Close()
		_ = os.Remove(lock.Path())
	}
}

// Mend removes what searches that were killed have left.
func Mend(ctx context.Context, p *project.Project) error {
	var errs []error
	for _, name := range p.Journal().Names(tempPrefix) {
		errs = append(errs, removeLeftover(ctx, p, name))
	}
	return errors.Join(errs...)
}

func removeLeftover(ctx context.Context, p *project.Project, name string) error {
	var left leftover
	found, err := p.Journal().Read(name, &left)
	if !found {
		return err
	}
	// A note is only a file, so it is trusted with no folder but one of the kind that it is named after.
	inside := strings.HasPrefix(filepath.Clean(left.Tree), left.Temp+string(filepath.Separator))
	if filepath.Base(left.Temp) != name || !inside {
		return p.Journal().End(name)
	}
	lock := left.lock()
	held, err := lock.TryLock()
	if err == nil && !held { // the search goes on
		return nil
	}
	defer os.Remove(lock.Path())
	defer lock.Close()
	if err := os.RemoveAll(left.Temp); err != nil {
		return err
	}
	_, _ = git.Run(ctx, p.Dir, "worktree", "remove", "--force", "--force", left.Tree) // fails if it was never added
	return p.Journal().End(name)
}
