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
}

func (j *Judge) key(p prompt) string {
	return ocena.Digest(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s%s", j.identity, p.system, p.schema(), p.evidence, p.task))
}

func (j *Judge) recallOrAsk(ctx context.Context, key string, p prompt, siblings []ocena.Criterion) (result, error) {
	if r, ok := j.recall(ctx, key, p); ok {
		return r, nil
	}
	r, err := j.ask(ctx, p, siblings)
	if err == nil && r.fault == nil && j.cache != nil {
		value, _ := json.Marshal(cacheEntry{r.model, r.replies[len(r.replies)-1]})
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
	if err != nil || json.Unmarshal(value, &entry) != nil {
		return result{}, false
	}
	found, err := parse(entry.Reply, p.verdicts)
	judgement := ocena.Judgement{Cached: true}
	return result{finding: found, model: entry.Model, replies: []string{entry.Reply}, judgement: judgement}, err == nil
}
