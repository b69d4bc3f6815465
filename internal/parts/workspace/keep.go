package workspace

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"ocena"
)

// keeper holds the folders of trials until it is known which of them passed.
type keeper struct {
	held sync.Map // of trialKey to place

	mu sync.Mutex
	// dir is made for the first one that is kept.
	dir   string
	count int
}

// Settle keeps the held folder of a trial that did not pass, and removes that of one that did.
func (w *Workspaces) Settle(result *ocena.Result) error {
	held, found := w.keeper.held.LoadAndDelete(trialKey{result.CaseID, result.N})
	if !found {
		return nil
	}
	defer w.scratch.remove(held.(place))
	if result.Outcome == ocena.Pass {
		return nil
	}
	return w.keeper.keep(held.(place), result)
}

func (k *keeper) keep(p place, result *ocena.Result) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.dir == "" {
		k.dir, err = os.MkdirTemp(Base(), "kept-")
		if err != nil {
			return err
		}
	}
	name := url.QueryEscape(result.CaseID)
	if len(name) > 200 {
		name = name[:100] + ocena.Digest([]byte(name))
	}
	if err := os.Rename(p.work, filepath.Join(k.dir, fmt.Sprintf("%s-%d", name, result.N))); err != nil {
		return err
	}
	k.count++
	return nil
}

// Kept is how many folders were kept, and where.
func (w *Workspaces) Kept() (count int, dir string) {
	w.keeper.mu.Lock()
	defer w.keeper.mu.Unlock()
	return w.keeper.count, w.keeper.dir
}
