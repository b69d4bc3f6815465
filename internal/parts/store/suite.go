package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"ocena"
	"ocena/internal/base/secret"
)

func (t *tx) blob(body []byte) string {
	// A suite can be too large to copy idly. A nil slice would be stored as NULL.
	if text := string(body); body == nil || t.store.Secrets.In(text) {
		body = []byte(secret.HideIn(t.store.Secrets, text))
	}
	hash := ocena.Digest(body)
	t.exec("INSERT INTO blobs (hash, body) VALUES (?, ?) ON CONFLICT DO NOTHING", hash, body)
	return hash
}

// Blob is the content behind one of a run's hashes.
func (s *Store) Blob(ctx context.Context, hash string) ([]byte, error) {
	return s.value(ctx, "SELECT body FROM blobs WHERE hash = ?", hash)
}

// plan notes the cases' repeats in the run, and encodes the rest as JSON lines
// with the defaults first. So runs of one suite share one blob, however often
// they repeat it.
func (r *Run) plan(cases []ocena.Case) ([]byte, error) {
	var suite bytes.Buffer
	encoder := json.NewEncoder(&suite)
	encoder.SetEscapeHTML(false)
	r.Repeat, r.Repeats = 0, map[string]int{}
	for i, c := range cases {
		if i == 0 {
			r.Repeat = c.Repeat
			if err := encoder.Encode(c.Defaults); err != nil {
				return nil, err
			}
		}
		if c.Repeat != r.Repeat {
			r.Repeats[c.ID] = c.Repeat
		}
		if i == 1000 { // growing in steps would leave as much again behind
			suite.Grow(min(suite.Len()/900*(len(cases)-i), 64<<20))
		}
		c.Repeat = 0
		if err := encoder.Encode(&c); err != nil {
			return nil, err
		}
	}
	return suite.Bytes(), nil
}

// Planned is the number of counted trials that the run has for a case.
func (r *Run) Planned(caseID string) int {
	if n, ok := r.Repeats[caseID]; ok {
		return n
	}
	return r.Repeat
}

// Uses reports whether the run was made of exactly these cases.
func (s *Store) Uses(r *Run, cases []ocena.Case) bool {
	suite, err := new(Run).plan(cases)
	for i := range cases {
		if cases[i].Repeat != r.Planned(cases[i].ID) {
			return false
		}
	}
	return err == nil && ocena.Digest([]byte(secret.HideIn(s.Secrets, string(suite)))) == r.Suite
}

// Cases are the run's cases as they were then, in order, each with its planned
// number of trials as Repeat. Those of an adopted run have nothing else.
func (s *Store) Cases(ctx context.Context, run *Run) ([]ocena.Case, error) {
	var cases []ocena.Case
	if run.Suite == "" {
		err := s.each(ctx, func(rows *sql.Rows) error {
			cases = append(cases, ocena.Case{})
			return rows.Scan(&cases[len(cases)-1].ID, &cases[len(cases)-1].Repeat)
		}, "SELECT case_id, count(*) FROM trial_rows WHERE run = ? GROUP BY case_id ORDER BY case_id", run.seq)
		return cases, err
	}
	suite, err := s.Blob(ctx, run.Suite)
	if err != nil {
		return nil, err
	}
	if ocena.Digest(suite) != run.Suite {
		return nil, s.Explain(fmt.Errorf("the cases of run %s are missing or damaged", run.ID))
	}
	first, rest, _ := bytes.Cut(suite, []byte("\n"))
	var defaults *ocena.Checks
	if len(first) > 0 {
		err = json.Unmarshal(first, &defaults)
	}
	cases = make([]ocena.Case, 0, bytes.Count(rest, []byte("\n")))
	trials := 0
	for line := range bytes.Lines(rest) {
		c := ocena.Case{Defaults: defaults}
		if err == nil {
			err = json.Unmarshal(line, &c)
		}
		c.Repeat = run.Planned(c.ID)
		if trials += max(1, c.Repeat); trials > ocena.MaxTrials {
			return nil, fmt.Errorf("run %s is damaged: its trials are over the limit of %d", run.ID, ocena.MaxTrials)
		}
		cases = append(cases, c)
	}
	return cases, s.Explain(err)
}
