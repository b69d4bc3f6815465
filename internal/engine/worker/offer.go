package worker

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"ocena/internal/engine/fleet"
)

// offer is the coordinator's side of a run.
type offer struct {
	*limits
	terms fleet.Terms
	tell  func(fleet.Event)
	queue *river.Client[pgx.Tx]
	// told is each worker's last news, so that it is passed on once.
	told map[string]fleet.Event
}

// Offer also clears away what killed processes have left behind.
func (f *Fleet) Offer(ctx context.Context, terms fleet.Terms, tell func(fleet.Event)) (fleet.Offer, error) {
	queue, err := f.client(river.Config{})
	if err != nil {
		return nil, err
	}
	id := "run_" + strings.ToLower(rand.Text())
	o := &offer{f.limits(id, "coordinator", terms.Budget != nil, func(error) {}), terms, tell, queue, map[string]fleet.Event{}}
	if err := f.exec(ctx, `DELETE FROM offers WHERE seen < now() - interval '7 days';
		DELETE FROM workers WHERE seen < now() - interval '1 day';`+sweep); err != nil {
		return nil, err
	}
	return o, f.exec(ctx, "INSERT INTO offers (id, run_id, budget) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", id, terms.RunID, terms.Budget)
}

const sweep = `DELETE FROM river_job WHERE starts_with(queue, 'run_') AND kind = 'trial' AND queue NOT IN (SELECT id FROM offers);
	DELETE FROM river_queue WHERE starts_with(name, 'run_') AND name NOT IN (SELECT id FROM offers)`

func (o *offer) Withdraw() error {
	// Workers leave a silent coordinator anyway, so this need not wait for a server.
	ctx, cancel := context.WithTimeout(context.Background(), o.Silence/4)
	defer cancel()
	if err := o.exec(ctx, "DELETE FROM offers WHERE id = $1", o.id); err != nil {
		return err
	}
	return o.exec(ctx, sweep)
}

// view is how an offer stands.
type view struct {
	jobs    []jobView
	halt    *string
	workers []workerView // the living
}

type jobView struct {
	ID     int64
	Args   trialArgs
	State  rivertype.JobState
	Holder string
	// Gone means that its worker has exited, and Silent that it has not been
	// heard of, or does not know of the job: a restart can swallow an answer.
	Gone, Silent bool
	Error        string
}

type workerView struct {
	ID      string
	Offer   string
	Slots   int
	Refusal *string
}

// look is also the coordinator's heartbeat. The halt is read after the jobs,
// since a worker sets it before it completes the job that caused it.
func (o *offer) look(ctx context.Context) (*view, error) {
	ctx, cancel := context.WithTimeout(ctx, o.Silence) // a cut cable sends no error
	defer cancel()
	v := new(view)
	var batch pgx.Batch
	batch.Queue(`SELECT j.id, j.args, j.state::text, coalesce(j.attempted_by[1], ''), w.id IS NULL,
			coalesce(w.seen < now() - $2::interval OR w.seen > j.attempted_at + $2::interval / 2 AND j.id <> ALL (w.jobs), false),
			coalesce(j.errors[1] ->> 'error', '')
		FROM river_job j LEFT JOIN workers w ON w.id = j.attempted_by[1] WHERE j.queue = $1`, o.id, o.Silence).Query(func(rows pgx.Rows) (err error) {
		v.jobs, err = pgx.CollectRows(rows, pgx.RowToStructByPos[jobView])
		return err
	})
	batch.Queue(`SELECT w.id, coalesce(o.id, ''), slots, refusals ->> $1::text FROM workers w LEFT JOIN offers o ON o.id = offer AND o.open
		WHERE w.seen > now() - $2::interval ORDER BY w.id`,
		o.id, o.Silence).Query(func(rows pgx.Rows) (err error) {
		v.workers, err = pgx.CollectRows(rows, pgx.RowToStructByPos[workerView])
		return err
	})
	batch.Queue("UPDATE offers SET seen = now(), open = true WHERE id = $1 RETURNING halt", o.id).Query(func(rows pgx.Rows) error {
		if !rows.Next() && rows.Err() == nil {
			return errWithdrawn
		}
		return rows.Scan(&v.halt)
	})
	return v, o.pool.SendBatch(ctx, &batch).Close()
}

// muster passes on what workers have made of the offer. It returns how many
// have not refused it, and how many trials those that took it do at once.
func (o *offer) muster(workers []workerView) (willing, slots int) {
	busy := 0
	for _, w := range workers {
		switch {
		case w.Refusal != nil:
			o.tellOnce(fleet.Event{Kind: fleet.Refused, Worker: w.ID, Reason: *w.Refusal})
			continue
		case w.Offer == o.id:
			o.tellOnce(fleet.Event{Kind: fleet.Joined, Worker: w.ID, Count: w.Slots})
			slots += w.Slots
		case w.Offer != "":
			busy++
		}
		willing++
	}
	if willing == 0 {
		o.tellOnce(fleet.Event{Kind: fleet.Alone, Wait: o.terms.Wait})
	} else if busy == willing {
		o.tellOnce(fleet.Event{Kind: fleet.Queued})
	} else {
		delete(o.told, "")
	}
	return willing, slots
}

func (o *offer) tellOnce(e fleet.Event) {
	if o.told[e.Worker] != e {
		o.told[e.Worker] = e
		o.tell(e)
	}
}

// contact is how long the coordinator has been in touch with the server. After
// a break, workers need time to be heard again before silence means anything.
type contact struct{ since, last time.Time }

func (c *contact) steady(silence time.Duration) bool {
	now := time.Now()
	if now.Sub(c.last) > silence/2 {
		c.since = now
	}
	c.last = now
	return now.Sub(c.since) >= silence
}
