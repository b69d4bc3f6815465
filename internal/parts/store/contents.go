package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"

	"ocena"
	"ocena/internal/base/secret"
)

// maxContentBytes bounds what a damaged row can be unpacked to.
const maxContentBytes = 1 << 30

const (
	// A stored body differs only if it was written with other secrets hidden.
	putContent = `INSERT INTO contents (hash, body) VALUES (?, ?)
		ON CONFLICT (hash) DO UPDATE SET body = excluded.body WHERE contents.body <> excluded.body`
	insertContent = "INSERT INTO contents (hash, body) VALUES (?, ?) ON CONFLICT DO NOTHING"
	insertUse     = "INSERT INTO content_uses (run, case_id, trial, hash) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
)

// queuedContents are those that a run has sent to the database. Its uses keep them there until it is pruned.
type queuedContents struct {
	sync.Mutex
	of map[runContent]bool
}

type runContent struct {
	run  int64
	hash ocena.ContentHash
}

// saveContents queues the trial's contents, which must come before the trial itself.
func (r *Recorder) saveContents(trial *ocena.Trial) error {
	for _, content := range trial.Transcript.Contents() {
		if err := r.saveContent(*content, Key{trial.CaseID, trial.N}); err != nil {
			return fmt.Errorf("storing a file of case %s: %w", trial.CaseID, err)
		}
	}
	return nil
}

// commitContents is saveContents for a trial that does not go through the queue.
func (r *Recorder) commitContents(trial *ocena.Trial) error {
	if len(trial.Transcript.Contents()) == 0 {
		return nil
	}
	if err := r.saveContents(trial); err != nil {
		return err
	}
	return r.store.Flush()
}

func (r *Recorder) saveContent(content ocena.Content, of Key) error {
	queued := &r.store.contents
	queued.Lock()
	defer queued.Unlock()
	key := runContent{r.run.seq, content.Hash}
	var body []byte
	if !queued.of[key] {
		data, err := content.Bytes()
		if err != nil && !errors.Is(err, ocena.ErrContentSecret) {
			return err
		}
		body, err = r.store.packContent(data)
		if err != nil {
			return err
		}
		queued.of[key] = true
	}
	return r.store.queue.add(len(body), func(t *tx) {
		if body != nil {
			t.send(putContent, string(content.Hash), body)
		}
		t.send(insertUse, r.run.seq, text(of.CaseID), int64(of.N), string(content.Hash))
	})
}

// packContent never gives nil, even for an empty file.
func (s *Store) packContent(data []byte) ([]byte, error) {
	packed, err := compress([]byte(secret.HideExactly(s.Secrets, string(data))), nil)
	return append([]byte{}, packed...), err
}

// Content is what is stored under a hash, with any secret hidden, or else ErrNotFound.
func (s *Store) Content(ctx context.Context, hash ocena.ContentHash) ([]byte, error) {
	var packed []byte
	found := false
	err := s.each(ctx, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(&packed)
	}, "SELECT body FROM contents WHERE hash = ?", text(string(hash)))
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("the file with the hash %s %w", hash, ErrNotFound)
	}
	data, err := decompress(packed, nil, maxContentBytes)
	if err != nil || !mayBe(hash, data) {
		return nil, s.Explain(fmt.Errorf("the file with the hash %s is damaged", hash))
	}
	return data, nil
}

// mayBe reports whether data has the hash, or cannot be told without a secret's value.
func mayBe(hash ocena.ContentHash, data []byte) bool {
	return ocena.Content{Hash: hash}.Is(data) || secret.HasMark(string(data))
}

// revealedContent is Content as it was before it was stored.
func (s *Store) revealedContent(ctx context.Context, hash ocena.ContentHash) ([]byte, error) {
	data, err := s.Content(ctx, hash)
	want := ocena.Content{Hash: hash}
	if err != nil || want.Is(data) {
		return data, err
	}
	revealed, _ := secret.Reveal(s.Secrets, string(data))
	if !want.Is([]byte(revealed)) {
		return data, ocena.ErrContentSecret
	}
	return []byte(revealed), nil
}

type contentReader func(context.Context, ocena.ContentHash) ([]byte, error)

// readContentsWith lets the contents be read for as long as the store is open.
func readContentsWith(ctx context.Context, t *ocena.Transcript, read contentReader) {
	for _, content := range t.Contents() {
		hash := content.Hash
		*content = content.From(func() ([]byte, error) { return read(context.WithoutCancel(ctx), hash) })
	}
}

// hasContents reports whether any of the run's trials has one.
func (s *Store) hasContents(ctx context.Context, run *Run) (bool, error) {
	if s.inFormat1() {
		return false, nil
	}
	found, err := s.value(ctx, "SELECT 'yes' FROM content_uses WHERE run = ? LIMIT 1", run.seq)
	return found != nil, err
}

// exportedContent comes before the first trial that uses it.
type exportedContent struct {
	Hash ocena.ContentHash `json:"hash"`
	Data []byte            `json:"data"`
}

func (im *importer) content(c *exportedContent) error {
	body, err := im.store.packContent(c.Data)
	if err != nil || !mayBe(c.Hash, c.Data) {
		return errDamaged
	}
	im.contents[c.Hash] = true
	if !im.known {
		im.exec(insertContent, text(string(c.Hash)), body)
	}
	return nil
}

func (im *importer) useContents(trial *ocena.Trial) error {
	for _, content := range trial.Transcript.Contents() {
		if !im.contents[content.Hash] {
			return errDamaged
		}
		im.exec(insertUse, im.run.seq, text(trial.CaseID), int64(trial.N), text(string(content.Hash)))
	}
	return nil
}
