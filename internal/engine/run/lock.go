package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/throttle"
	"ocena/internal/engine/project"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/store"
)

const lockPoll = 100 * time.Millisecond

// stateLock keeps two runs from sharing what an agent's setup resets or its
// state reads: one would pass on the other's rows. The system drops its locks
// with the process, and all runs take them in one order.
type stateLock struct {
	locks []tryLock
	warn  func(string)
	held  []func()
}

// tryLock returns store.ErrLocked if another run has the lock.
type tryLock func(context.Context) (unlock func(), err error)

// newStateLock excludes the runs of this project, whatever their database, and
// this machine's runs on the same URL. Shared, unless nil, is a database through
// which it excludes other machines' too.
func newStateLock(p *project.Project, cfg config.Agent, shared *store.Store) *stateLock {
	l := &stateLock{warn: p.Warn}
	// A higher concurrency under the agent says that each trial has a state of its own.
	if len(cfg.Setup)+len(cfg.State) == 0 || cfg.Concurrency > 1 {
		return l
	}
	l.locks = append(l.locks, lockFolder(p.Dir))
	if cfg.Adapter == "url" {
		l.locks = append(l.locks, lockName(agent.Endpoint(cfg)))
	}
	if shared != nil {
		l.locks = append(l.locks, func(ctx context.Context) (func(), error) {
			return shared.Lock(ctx, "on "+agent.Endpoint(cfg))
		})
	}
	return l
}

// lockFolder locks the folder itself where the system can, so that it writes
// nothing and does not depend on each process's temporary folder.
func lockFolder(dir string) tryLock {
	if runtime.GOOS == "windows" {
		return lockName(dir)
	}
	return func(ctx context.Context) (func(), error) {
		unlock, err := lockFile(flock.New(dir, flock.SetFlag(os.O_RDONLY)))
		if err != nil && !errors.Is(err, store.ErrLocked) { // as on NFS
			return lockName(dir)(ctx)
		}
		return unlock, err
	}
}

func lockName(name string) tryLock {
	file := fmt.Sprintf("ocena-%d-%s.lock", os.Getuid(), ocena.Digest([]byte(name)))
	return func(context.Context) (func(), error) {
		return lockFile(flock.New(filepath.Join(os.TempDir(), file)))
	}
}

func lockFile(file *flock.Flock) (func(), error) {
	locked, err := file.TryLock()
	if err != nil {
		return nil, fmt.Errorf("other runs cannot be kept from the agent's state: %w", err)
	}
	if !locked {
		return nil, store.ErrLocked
	}
	return func() { _ = file.Close() }, nil
}

// acquire waits for all of the locks. The caller releases them, even after an error.
func (l *stateLock) acquire(ctx context.Context) error {
	warn := sync.OnceFunc(func() { l.warn("another run is using the agent's setup and state; waiting for it to end") })
	for len(l.held) < len(l.locks) {
		unlock, err := l.locks[len(l.held)](ctx)
		switch {
		case err == nil:
			l.held = append(l.held, unlock)
		case errors.Is(err, store.ErrLocked):
			warn()
			err = throttle.Sleep(ctx, lockPoll)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *stateLock) release() {
	for _, unlock := range slices.Backward(l.held) {
		unlock()
	}
	l.held = nil
}

// releasedDuring lets other runs go while this one waits for a batch, which may take hours.
func (l *stateLock) releasedDuring(flush func(context.Context) error) func(context.Context) error {
	if flush == nil {
		return nil
	}
	return func(ctx context.Context) error {
		l.release()
		if err := flush(ctx); err != nil {
			return err
		}
		return l.acquire(ctx)
	}
}

// lockState comes before the agent starts. A coordinator holds the lock for its workers.
func (x *execution) lockState(ctx context.Context) error {
	var shared *store.Store
	// Any other agent runs on this machine, so another machine's has a state of its own.
	if project.IsURL(x.project.DB) && (x.agent.Adapter == "url" || x.request.Distributed) {
		shared = x.storage.store()
	}
	x.state = newStateLock(x.project, x.agent, shared)
	x.onClose(func() error { x.state.release(); return nil })
	return x.state.acquire(ctx)
}
