package drafts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/parts/traces"
)

// Import says what to read and how. Its memory grows with the number of
// traces, by a few hundred bytes each, and not with their size.
type Import struct {
	Format traces.Format
	// Source passes on every record, in any order.
	Source func(traces.Emit) error
	Mapper traces.Mapper
	Policy *pii.Policy
	// Keep, if set, chooses traces by their start. The others are not counted.
	Keep func(start time.Time) bool
	// Limit is the most drafts to add; 0 means no limit.
	Limit int
	Tags  []string
}

// Report accounts for every trace: it is in a draft that was added, or skipped.
type Report struct {
	Traces int `json:"traces"`
	Added  int `json:"added"`
	// Top holds the first few drafts that were added.
	Top     []ocena.Case `json:"top"`
	Skipped []Skip       `json:"skipped"`
}

// Skip counts the traces that made no draft for one reason.
type Skip struct {
	Reason Reason `json:"reason"`
	Traces int    `json:"traces"`
	// Example is one such trace's id.
	Example string `json:"example"`
	Hint    string `json:"hint,omitempty"`
}

// Reason says why a trace made no draft.
type Reason string

// The first three are no fault of the traces'.
const (
	Imported   Reason = "already imported"
	Duplicate  Reason = "near-duplicate"
	OverLimit  Reason = "past the limit"
	Internal   Reason = "not the agent's traffic"
	NoContent  Reason = "no input or output"
	NoQuestion Reason = "no question found"
	NoReply    Reason = "no reply found"
	Unread     Reason = "tool calls not understood"
	Unmapped   Reason = "the jq mapping failed"
	Invalid    Reason = "not a valid case"
)

// Unreadable reports whether no trace at all could be read.
func (r *Report) Unreadable() bool {
	return r.Added == 0 && !slices.ContainsFunc(r.Skipped, func(s Skip) bool {
		return s.Reason == Imported || s.Reason == Duplicate || s.Reason == OverLimit
	})
}

func (r *Report) skip(s Skip) {
	if at := slices.IndexFunc(r.Skipped, func(old Skip) bool { return old.Reason == s.Reason }); at >= 0 {
		r.Skipped[at].Traces += s.Traces
	} else {
		r.Skipped = append(r.Skipped, s)
	}
}

// A session's traces are one conversation until the user pauses for this long,
// or it has this many turns; some applications keep one session for ever.
const (
	sessionPause = time.Hour
	maxTurns     = 20
)

type importer struct {
	Import
	picker
}

type stored struct {
	id      string
	records []slot
}

type storedTurn struct {
	start time.Time
	slot
}

// reading is a trace as it was read, not yet redacted.
type reading struct {
	traces.Turn
	Private []pii.Private `json:"private,omitempty"`
}

// outcome is what became of a trace or a conversation. At most one field is set.
type outcome struct {
	skip  *Skip
	turn  *reading // of a session, whose other turns are still to come
	draft *draft
}

// Import adds drafts of the traces that neither the file nor cases know yet,
// failures first and then the least alike. After an error the file is as it was.
func (f File) Import(ctx context.Context, in Import, cases []ocena.Case) (report *Report, err error) {
	im := &importer{Import: in, picker: picker{limit: in.Limit, report: newReport()}}
	all, err := im.load(ctx)
	if im.vault != nil {
		defer func() { err = errors.Join(err, im.vault.close()) }()
	}
	if err != nil {
		return nil, err
	}
	return &im.report, f.locked(ctx, func() (err error) {
		if im.known, err = f.known(cases); err != nil {
			return err
		}
		if err := im.draftAll(ctx, all); err != nil {
			return err
		}
		return im.addTo(ctx, f, cases)
	})
}

// load sorts the records by trace.
func (im *importer) load(ctx context.Context) (all []stored, err error) {
	if im.vault, err = newVault(); err != nil {
		return nil, err
	}
	index := map[string]int{}
	err = im.Source(func(id string, record []byte) error {
		at, seen := index[id]
		if !seen {
			id = strings.Clone(id) // or it would hold its record in memory
			at, index[id] = len(all), len(all)
			all = append(all, stored{id: id})
		}
		place, err := im.vault.put(record)
		all[at].records = append(all[at].records, place)
		return cmp.Or(err, ctx.Err())
	})
	return all, cmp.Or(err, im.vault.flush())
}

func (im *importer) parse(s stored) (*traces.Trace, error) {
	records := make([]string, len(s.records))
	for i, at := range s.records {
		record, err := im.vault.get(at)
		if err != nil {
			return nil, err
		}
		records[i] = string(record)
	}
	return im.Format.Parse(s.id, records), nil
}

// read returns neither a reading nor a skip for a trace that is not to be kept.
func (im *importer) read(ctx context.Context, t *traces.Trace) (*reading, *Skip) {
	r := &reading{Turn: t.Read()}
	if im.Keep != nil && !im.Keep(r.Start) {
		return nil, nil
	}
	document := t.Document()
	r.Private = pii.Fields(document)
	skip := &Skip{Traces: 1, Example: t.ID}
	switch err := im.Mapper.Apply(ctx, document, &r.Turn); {
	case t.Internal:
		skip.Reason, skip.Hint = Internal, "it is the work of an evaluator or an experiment, not a user's request"
	case err != nil:
		skip.Reason, skip.Hint = Unmapped, im.Policy.Apply(nil, nil, r.Private...).Text(err.Error())
	case r.Unread != "":
		skip.Reason = Unread
		skip.Hint = im.Policy.Apply(nil, nil, r.Private...).Text(r.Unread) + "; name the calls with --tool-calls"
	case r.Input != "" && (r.Output != "" || len(r.ToolCalls) > 0 || r.Failed != nil):
		skip = nil
	case r.Input != "":
		skip.Reason, skip.Hint = NoReply, "see where it is with --peek, and name it with --output"
	case traces.Filled(t.Input) || traces.Filled(t.Output) ||
		slices.ContainsFunc(t.Spans, func(s traces.Span) bool { return traces.Filled(s.Input) || traces.Filled(s.Output) }):
		skip.Reason, skip.Hint = NoQuestion, "see where it is with --peek, and name it with --input"
	default:
		skip.Reason, skip.Hint = NoContent, im.Format.NoContent
	}
	return r, skip
}

func (im *importer) draftAll(ctx context.Context, all []stored) error {
	var sessions [][]storedTurn
	index := map[string]int{}
	err := inOrder(ctx, all, func(s stored) (outcome, error) {
		t, err := im.parse(s)
		if err != nil {
			return outcome{}, err
		}
		r, skip := im.read(ctx, t)
		if skip != nil || r == nil {
			return outcome{skip: skip}, nil
		}
		for i := range r.ToolCalls {
			r.ToolCalls[i].Result = nil // no draft holds them
		}
		if r.Session != "" {
			return outcome{turn: r}, nil
		}
		return im.draft([]reading{*r})
	}, func(o outcome) error {
		if o != (outcome{}) {
			im.report.Traces++
		}
		if o.turn == nil {
			return im.take(o)
		}
		data, err := json.Marshal(o.turn)
		if err != nil {
			return fmt.Errorf("trace %s: %w", o.turn.Trace, err)
		}
		session := mark("session", o.turn.Session)
		at, seen := index[session]
		if !seen {
			at, index[session] = len(sessions), len(sessions)
			sessions = append(sessions, nil)
		}
		place, err := im.vault.put(data)
		sessions[at] = append(sessions[at], storedTurn{o.turn.Start, place})
		return err
	})
	if err = cmp.Or(err, im.vault.flush()); err != nil {
		return err
	}
	err = inOrder(ctx, conversations(sessions), func(turns []storedTurn) (outcome, error) {
		readings := make([]reading, len(turns))
		for i, turn := range turns {
			data, err := im.vault.get(turn.slot)
			if err = cmp.Or(err, json.Unmarshal(data, &readings[i])); err != nil {
				return outcome{}, err
			}
		}
		return im.draft(readings)
	}, im.take)
	return cmp.Or(err, im.vault.flush())
}

func conversations(sessions [][]storedTurn) (all [][]storedTurn) {
	for _, turns := range sessions {
		slices.SortStableFunc(turns, func(a, b storedTurn) int { return a.start.Compare(b.start) })
		from := 0
		for i := 1; i <= len(turns); i++ {
			if i == len(turns) || i-from == maxTurns || turns[i].start.Sub(turns[i-1].start) > sessionPause {
				all = append(all, turns[from:i])
				from = i
			}
		}
	}
	return all
}

// inOrder works on all cores, and takes the results in order, so that an
// import gives the same file on any machine.
func inOrder[T any](ctx context.Context, items []T, work func(T) (outcome, error), take func(outcome) error) error {
	for batch := range slices.Chunk(items, 128) {
		results := make([]outcome, len(batch))
		var group errgroup.Group
		workers := min(runtime.GOMAXPROCS(0), 8)
		for first := range workers {
			group.Go(func() (err error) {
				for i := first; i < len(batch) && err == nil; i += workers {
					results[i], err = work(batch[i])
				}
				return err
			})
		}
		if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
			return err
		}
		for _, result := range results {
			if err := take(result); err != nil {
				return err
			}
		}
	}
	return nil
}
