package worker

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"ocena/internal/base/throttle"
	"ocena/internal/engine/fleet"
)

// worker is this process, as it serves runs.
type worker struct {
	*Fleet
	id   string
	join fleet.Join
	tell func(fleet.Event)
	// again is when each offer that was refused is next looked at.
	again map[string]time.Time
	// changed asks for a heartbeat before the next is due.
	changed chan struct{}

	mu       sync.Mutex
	offer    string
	slots    int
	jobs     map[int64]bool
	refusals map[string]string
}

// Serve outlasts any absence of the server's.
func (f *Fleet) Serve(ctx context.Context, join fleet.Join, tell func(fleet.Event)) error {
	host, _ := os.Hostname()
	// Containers may share both a name and a process id.
	id := fmt.Sprintf("%.64s:%d-%s", host, os.Getpid(), strings.ToLower(rand.Text()[:4]))
	w := &worker{Fleet: f, id: id, join: join, tell: tell, again: map[string]time.Time{}, changed: make(chan struct{}, 1),
		jobs: map[int64]bool{}, refusals: map[string]string{}}
	if err := w.beat(ctx); err != nil {
		return err
	}
	defer w.keepBeating()()
	tell(fleet.Event{Kind: fleet.Ready, Worker: id})
	for ctx.Err() == nil {
		// The heartbeat reports a server that is away.
		offers, _ := w.offers(ctx)
		if next := slices.IndexFunc(offers, w.wants); next >= 0 {
			w.serve(ctx, offers[next])
		}
		_ = throttle.Sleep(ctx, f.Poll)
	}
	return nil
}

type offerView struct {
	ID, RunID             string
	Open, Heard, Budgeted bool
}

// offers lists them oldest first, and forgets the refusals of those that are over.
func (w *worker) offers(ctx context.Context) ([]offerView, error) {
	ctx, cancel := context.WithTimeout(ctx, w.Silence)
	defer cancel()
	rows, _ := w.pool.Query(ctx, `SELECT id, run_id, open AND halt IS NULL, seen > now() - $1::interval, budget IS NOT NULL
		FROM offers ORDER BY made`, w.Silence)
	offers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[offerView])
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for id := range w.again {
		if !slices.ContainsFunc(offers, func(o offerView) bool { return o.ID == id }) {
			delete(w.again, id)
			delete(w.refusals, id)
		}
	}
	return offers, nil
}

func (w *worker) wants(o offerView) bool {
	return o.Open && o.Heard && !time.Now().Before(w.again[o.ID])
}

// refuse is not for ever: the checkout may be brought up to date.
func (w *worker) refuse(o offerView, why error) {
	w.again[o.ID] = time.Now().Add(w.Silence)
	reason, said := storable(why.Error()), ""
	w.announce(func() { said, w.refusals[o.ID] = w.refusals[o.ID], reason })
	if reason != said {
		w.tell(fleet.Event{Kind: fleet.Refused, Worker: w.id, RunID: o.RunID, Reason: reason})
	}
}

// announce makes a change that the coordinator should hear of at once.
func (w *worker) announce(change func()) {
	w.mu.Lock()
	change()
	w.mu.Unlock()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *worker) beat(ctx context.Context) error {
	w.mu.Lock()
	args := []any{w.id, w.offer, w.slots, slices.AppendSeq([]int64{}, maps.Keys(w.jobs)), maps.Clone(w.refusals)}
	w.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, w.Silence/2)
	defer cancel()
	_, err := w.pool.Exec(ctx, `INSERT INTO workers VALUES ($1, now(), $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET (seen, offer, slots, jobs, refusals) = (now(), $2, $3, $4, $5)`, args...)
	return err
}

// keepBeating goes on until stop is called, which signs the worker off.
func (w *worker) keepBeating() (stop func()) {
	stopped := make(chan struct{})
	var heart sync.WaitGroup
	heart.Go(func() {
		for missed := 0; ; {
			select {
			case <-stopped:
				return
			case <-w.changed:
			case <-time.After(w.Silence / 10):
			}
			if err := w.beat(context.Background()); err == nil {
				missed = 0
			} else if missed++; missed == 2 { // one may be a connection that went stale
				w.tell(unanswered(err))
			}
		}
	})
	return func() {
		close(stopped)
		heart.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), w.Silence/4)
		defer cancel()
		_ = w.exec(ctx, "DELETE FROM workers WHERE id = $1", w.id) // else silence says the same
	}
}
