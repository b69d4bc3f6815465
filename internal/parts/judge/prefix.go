package judge

import (
	"context"
	"slices"
	"sync"
	"time"

	"ocena"
	"ocena/internal/parts/llm"
)

// prefixLife is a little under the five minutes that vendors keep a prefix.
const prefixLife = 4 * time.Minute

// prefixes remembers the evidence that the vendor was asked to cache.
type prefixes struct {
	mu      sync.Mutex
	written map[string]chan struct{} // closed once the writing call has ended
}

// cachePrefix reports whether p's evidence should be marked for the vendor's
// prompt cache. A write costs a quarter more, so it is made only for evidence
// that is long enough to be cached and that another question will read. Readers
// wait for the writer, which must call release, or each would pay for a write.
func (j *Judge) cachePrefix(ctx context.Context, p prompt, siblings []ocena.Criterion) (cached bool, release func()) {
	release = func() {}
	if len(siblings) == 0 {
		return false, release
	}
	rate, _ := j.prices.Rate(j.model.Model)
	if rate.MinCached == 0 || llm.FewestTokens(p.system+p.evidence) < rate.MinCached {
		return false, release
	}
	reused := slices.ContainsFunc(siblings, func(c ocena.Criterion) bool {
		other := p.asking(c)
		if other.task == p.task {
			return false
		}
		_, known := j.recall(ctx, j.key(other), other)
		return !known
	})

	key, all := ocena.Digest([]byte(p.evidence)), &j.prefixes
	all.mu.Lock()
	done, written := all.written[key]
	if !written && reused {
		done = make(chan struct{})
		if all.written == nil {
			all.written = map[string]chan struct{}{}
		}
		all.written[key] = done
		release = func() {
			close(done)
			time.AfterFunc(prefixLife, func() {
				all.mu.Lock()
				defer all.mu.Unlock()
				delete(all.written, key)
			})
		}
	}
	all.mu.Unlock()
	if written {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return written || reused, release
}
