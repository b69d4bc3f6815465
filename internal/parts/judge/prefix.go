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

// prefixes remembers what the vendor was asked to cache.
type prefixes struct {
	mu      sync.Mutex
	written map[string]chan struct{} // closed once the writing call has ended
}

// markPrefixes marks for the vendor's prompt cache the prefixes of req that other
// questions will repeat: the instructions, the examples, and evidence that has more
// criteria to come. A write costs a quarter more, so it is made only where the prefix
// is long enough to be cached. The caller must call the result once it has its answer.
func (j *Judge) markPrefixes(ctx context.Context, req *llm.Request, p prompt, siblings []ocena.Criterion) func() {
	rate, _ := j.prices.RateOf(j.model)
	var releases []func()
	// Every caller takes the prefixes shortest first, so no two can wait for each other.
	cached := func(prefix string, reused func() bool) bool {
		if rate.MinCached == 0 || llm.FewestTokens(prefix) < rate.MinCached {
			return false
		}
		marked, release := j.prefixes.take(ctx, prefix, reused())
		releases = append(releases, release)
		return marked
	}
	always := func() bool { return true }
	message := &req.Messages[0]
	req.CacheSystem = j.guidance.Instructions != "" && cached(p.system, always)
	// Attachments are sent first, so no other answer shares the prefix that follows them.
	if p.examples != "" && p.attachments == nil && cached(p.system+p.examples, always) {
		message.CachePrefixes = append(message.CachePrefixes, len(p.examples))
	}
	if len(siblings) > 0 && cached(p.system+p.examples+p.evidence, func() bool { return j.rereads(ctx, p, siblings) }) {
		message.CachePrefixes = append(message.CachePrefixes, len(p.examples)+len(p.evidence))
	}
	return func() {
		for _, release := range releases {
			release()
		}
	}
}

// rereads reports whether a sibling that is still to be asked has the same prompt up to its task.
func (j *Judge) rereads(ctx context.Context, p prompt, siblings []ocena.Criterion) bool {
	return slices.ContainsFunc(siblings, func(c ocena.Criterion) bool {
		other := p.asking(c)
		if other.task == p.task || !p.sameExamples(c) {
			return false
		}
		_, known := j.recall(ctx, j.key(other), other)
		return !known
	})
}

// take reports whether to mark a prefix: if it has been written, or is worth writing.
// Readers wait for the writer, which must call release, or each would pay for a write.
func (all *prefixes) take(ctx context.Context, prefix string, worthWriting bool) (marked bool, release func()) {
	release = func() {}
	key := ocena.Digest([]byte(prefix))
	all.mu.Lock()
	done, written := all.written[key]
	if !written && worthWriting {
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
	return written || worthWriting, release
}
