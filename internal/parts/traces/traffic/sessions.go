package traffic

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"ocena"
	"ocena/internal/base/vault"
)

// A session's traces are one conversation until the user pauses for this long,
// or it has this many turns; some applications keep one session for ever.
const (
	sessionPause = time.Hour
	maxTurns     = 20
)

// Packed is a Reading on its way to the vault.
type Packed struct {
	data    []byte
	session string
	waiting Waiting
}

// Waiting is a Reading in the vault.
type Waiting struct {
	// Place is its number in a Sample, from 1 and in the order of the source. With 0
	// it is not in the sample, and only came before or after one that is.
	Place int

	id    string
	start time.Time
	slot  vault.Slot
}

// Pack does the part of Sessions.Add that can be done on any core.
func (r *Reading) Pack() (*Packed, error) {
	data, err := json.Marshal(withFiles(r))
	if err != nil {
		return nil, fmt.Errorf("trace %s: %w", r.Trace, err)
	}
	p := &Packed{data: data, waiting: Waiting{id: r.Trace, start: r.Start}}
	if r.Session != "" {
		p.session = ocena.Digest([]byte(r.Session))
	}
	return p, nil
}

// Sessions gathers readings into conversations. One without a session is a conversation alone.
type Sessions struct {
	Vault *vault.File
	all   [][]Waiting
	index map[string]int
}

// Add puts a reading in the vault, which must be flushed before it is loaded.
func (s *Sessions) Add(p *Packed) (err error) {
	at, seen := s.index[p.session]
	if !seen {
		at = len(s.all)
		s.all = append(s.all, nil)
	}
	if s.index == nil {
		s.index = map[string]int{}
	}
	if p.session != "" {
		s.index[p.session] = at
	}
	p.waiting.slot, err = s.Vault.Put(p.data)
	s.all[at] = append(s.all[at], p.waiting)
	return err
}

// Conversations lists each conversation's turns in order.
func (s *Sessions) Conversations() (all [][]Waiting) {
	for _, turns := range s.all {
		slices.SortStableFunc(turns, func(a, b Waiting) int { return a.start.Compare(b.start) })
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

// Load reads a conversation back. It is safe for concurrent use.
func (s *Sessions) Load(turns []Waiting) ([]Reading, error) {
	readings := make([]Reading, len(turns))
	for i, turn := range turns {
		data, err := s.Vault.Get(turn.slot)
		if err != nil {
			return nil, err
		}
		packed := packedReading{Reading: &readings[i]}
		if err := json.Unmarshal(data, &packed); err != nil {
			return nil, err
		}
		packed.restoreFiles()
	}
	return readings, nil
}
