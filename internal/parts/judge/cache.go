package judge

import (
	"context"
	"encoding/json"
	"fmt"

	"ocena"
)

// cacheEntry is a cache value. The prompt is left out: it can be rendered again.
type cacheEntry struct {
	Model string `json:"model"`
	Reply string `json:"reply"`
	// Served is what the server said stood behind the model's name, if anything.
	Served string `json:"served,omitempty"`
}

func (j *Judge) key(p prompt) string {
	return ocena.Digest(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s", j.identity, p.system, p.schema(), p.text()))
}

func (j *Judge) recallOrAsk(ctx context.Context, key string, p prompt, siblings []ocena.Criterion) (result, error) {
	if r, ok := j.recall(ctx, key, p); ok {
		return r, nil
	}
	if j.cache != nil {
		j.serving(ctx) // before the call, so that a verdict is never put down to a later model
	}
	r, err := j.ask(ctx, p, siblings)
	if err == nil && r.fault == nil && j.cache != nil {
		j.noteAnswer(r.model)
		value, _ := json.Marshal(cacheEntry{r.model, r.replies[len(r.replies)-1], j.serving(ctx).Served})
		j.cache.Cache(key, value)
	}
	return r, err
}

// recall reads the cache. A value that cannot be read is a miss, which costs a
// call but never a wrong verdict.
func (j *Judge) recall(ctx context.Context, key string, p prompt) (result, bool) {
	if j.cache == nil {
		return result{}, false
	}
	value, err := j.cache.Cached(ctx, key)
	var entry cacheEntry
	if err != nil || json.Unmarshal(value, &entry) != nil || j.outdated(ctx, entry) {
		return result{}, false
	}
	found, err := parse(entry.Reply, p.verdicts)
	judgement := ocena.Judgement{Cached: true}
	return result{finding: found, model: entry.Model, replies: []string{entry.Reply}, judgement: judgement}, err == nil
}
