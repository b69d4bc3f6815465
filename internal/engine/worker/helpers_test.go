package worker_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"ocena/internal/engine/fleet"
	"ocena/internal/engine/worker"
	"ocena/internal/parts/store/postgres"
	"ocena/internal/testenv/pgtest"
)

// cluster is a database, on which each coordinator and worker has connections of its own.
type cluster struct {
	*testing.T
	url, build string
	db         *sql.DB
	timing     worker.Timing

	mu     sync.Mutex
	events []fleet.Event // the coordinators'
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	url := pgtest.URL(t)
	store, err := postgres.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	timing := worker.Timing{Poll: 20 * time.Millisecond, Silence: time.Minute}
	return &cluster{T: t, url: url, build: "v1", db: pgtest.Connect(t, url), timing: timing}
}

func (c *cluster) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) connect() *worker.Fleet {
	f, err := worker.Connect(c.Context(), c.url, c.build, c.timing)
	c.check(err)
	c.Cleanup(f.Close)
	return f
}

func (c *cluster) coordinate(run fleet.Run) fleet.Coordinator {
	run.ID = "the-run"
	if run.WorkerWait == 0 {
		run.WorkerWait = time.Minute
	}
	coordinator, err := c.connect().Coordinate(c.Context(), run, func(e fleet.Event) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.events = append(c.events, e)
	})
	c.check(err)
	c.Cleanup(func() { c.check(coordinator.Close()) })
	return coordinator
}

func (c *cluster) reported(kind fleet.Kind) []fleet.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.events), func(e fleet.Event) bool { return e.Kind != kind })
}

// dispatch hands out n tasks, and returns the cases of those that ended, sorted.
func (c *cluster) dispatch(coordinator fleet.Coordinator, n int) (ended []string, err error) {
	var tasks []fleet.Task
	for _, id := range caseIDs(n) {
		tasks = append(tasks, fleet.Task{CaseID: id, N: 1})
	}
	err = coordinator.Dispatch(c.Context(), c.Context(), tasks, func(done []fleet.Task) error {
		for _, task := range done {
			ended = append(ended, task.CaseID)
		}
		return nil
	})
	slices.Sort(ended)
	return ended, err
}

func caseIDs(n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprintf("c%03d", i)
	}
	return ids
}

// serve starts a worker, and returns once it looks for runs. Stop waits for its end.
func (c *cluster) serve(join fleet.JoinFunc) (stop func()) {
	f := c.connect()
	ctx, cancel := context.WithCancel(c.Context())
	ready := make(chan struct{})
	var serving sync.WaitGroup
	serving.Go(func() {
		err := f.Serve(ctx, join, func(e fleet.Event) {
			if e.Kind == fleet.Ready {
				close(ready)
			}
		})
		if err != nil {
			c.Error(err)
			close(ready)
		}
	})
	<-ready
	stop = func() {
		cancel()
		serving.Wait()
	}
	c.Cleanup(stop)
	return stop
}

type executeFunc func(context.Context, fleet.Limits, fleet.Task) error

// executor joins any run, for four trials at a time.
func executor(execute executeFunc) fleet.JoinFunc {
	return func(_ context.Context, _ string, limits fleet.Limits) (fleet.Executor, error) {
		return joined{limits, execute}, nil
	}
}

type joined struct {
	limits  fleet.Limits
	execute executeFunc
}

func (joined) Concurrency() int { return 4 }
func (joined) Close() error     { return nil }

func (j joined) Execute(ctx context.Context, task fleet.Task) error {
	return j.execute(ctx, j.limits, task)
}
