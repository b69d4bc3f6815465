package worker

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
)

// worker is this process, as it serves runs.
type worker struct {
	db        *Fleet
	id        string
	join      fleet.JoinFunc
	events    func(fleet.Event)
	heartbeat *heartbeat
	// retryAt is when each run that was refused is next looked at, by its queue.
	retryAt map[string]time.Time
}

// Serve outlasts any absence of the server's.
func (f *Fleet) Serve(ctx context.Context, join fleet.JoinFunc, events func(fleet.Event)) error {
	host, _ := os.Hostname()
	// Containers may share both a name and a process id.
	id := fmt.Sprintf("%.64s:%d-%s", host, os.Getpid(), strings.ToLower(rand.Text()[:4]))
	heartbeat, err := f.startHeartbeat(ctx, id, events)
	if err != nil {
		return err
	}
	defer heartbeat.stop()
	w := &worker{db: f, id: id, join: join, events: events, heartbeat: heartbeat, retryAt: map[string]time.Time{}}
	events(fleet.Event{Kind: fleet.Ready, Worker: id})
	for ctx.Err() == nil {
		runs, _ := w.listRuns(ctx) // the heartbeat reports a server that is away
		if next := slices.IndexFunc(runs, w.wants); next >= 0 {
			w.serve(ctx, runs[next])
		}
		_ = throttle.Sleep(ctx, f.Poll)
	}
	return nil
}

type runRow struct {
	Queue, RunID, Build string
	// Open means that it has trials to hand out, and Alive that its coordinator has been heard of.
	Open, Alive bool
	Budgeted    bool
}

// listRuns lists them oldest first, and forgets the refusals of those that are over.
func (w *worker) listRuns(ctx context.Context) ([]runRow, error) {
	ctx, cancel := context.WithTimeout(ctx, w.db.Silence)
	defer cancel()
	const query = `SELECT id, split_part(run_id, ' ', 1), regexp_replace(run_id, '^[^ ]* ?', ''),
		open AND halt IS NULL, seen > now() - $1::interval, budget IS NOT NULL
		FROM offers ORDER BY made`
	rows, _ := w.db.pool.Query(ctx, query, w.db.Silence) // the rows carry its error
	runs, err := pgx.CollectRows(rows, pgx.RowToStructByPos[runRow])
	if err != nil {
		return nil, err
	}
	for queue := range w.retryAt {
		if indexOfQueue(runs, queue) < 0 {
			delete(w.retryAt, queue)
			w.heartbeat.forgetRefusal(queue)
		}
	}
	return runs, nil
}

func indexOfQueue(runs []runRow, queue string) int {
	return slices.IndexFunc(runs, func(run runRow) bool { return run.Queue == queue })
}

func (w *worker) wants(run runRow) bool {
	return run.Open && run.Alive && !time.Now().Before(w.retryAt[run.Queue])
}

// refuse is not for ever: the checkout may be brought up to date.
func (w *worker) refuse(run runRow, why error) {
	w.retryAt[run.Queue] = time.Now().Add(w.db.Silence)
	reason := storable(why.Error())
	previous := w.heartbeat.setRefusal(run.Queue, reason)
	if reason != previous {
		w.events(fleet.Event{Kind: fleet.Refused, Worker: w.id, RunID: run.RunID, Reason: reason})
	}
}
