package judge

import (
	"context"
	"encoding/json"
	"sync"

	"ocena"
)

// served follows the model behind the judge's name, which a server may change.
type served struct {
	once sync.Once
	mu   sync.Mutex
	// now is the Model of the newest reply, in this run or an earlier one, and
	// what the server says is Served. Either may be unknown.
	now cacheEntry
}

// newestKey is where the cache keeps the model of the newest reply.
func (j *Judge) newestKey() string { return ocena.Digest([]byte(j.identity + "\x00newest model")) }

// serving asks the server and the cache once, and calls no model.
func (j *Judge) serving(ctx context.Context) cacheEntry {
	s := &j.served
	s.once.Do(func() {
		ctx := context.WithoutCancel(ctx) // the answer is for every caller
		s.now.Served = j.server.Served(ctx)
		value, _ := j.cache.Cached(ctx, j.newestKey())
		_ = json.Unmarshal(value, &s.now.Model) // there is none before the first reply
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// noteAnswer records which model has just answered. It is the only sign from a
// server that says nothing of itself. Call it after serving.
func (j *Judge) noteAnswer(model string) {
	s := &j.served
	s.mu.Lock()
	defer s.mu.Unlock()
	if model != s.now.Model {
		s.now.Model = model
		value, _ := json.Marshal(model)
		j.cache.Cache(j.newestKey(), value)
	}
}

// outdated reports whether a cached verdict is known to be another model's.
func (j *Judge) outdated(ctx context.Context, entry cacheEntry) bool {
	now := j.serving(ctx)
	return now.Served != "" && now.Served != entry.Served || now.Model != "" && now.Model != entry.Model
}
