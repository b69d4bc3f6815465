package judge

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"ocena"
)

// hearing is all that came of one question.
type hearing struct {
	ruling
	fault     *ocena.Fault
	model     string
	replies   []string
	judgement ocena.Judgement
}

func (h *hearing) fatal() error {
	if h.fault != nil && h.fault.Fatal {
		return h.fault
	}
	return nil
}

// flight is a question that someone is asking now.
type flight struct {
	done    chan struct{}
	hearing hearing
	err     error
}

// hear answers p as cheaply as it can, and records the exchange.
func (j *Judge) hear(ctx context.Context, p prompt, siblings []ocena.Criterion, c ocena.Criterion, transcripts ...*ocena.Transcript) (hearing, error) {
	h := hearing{model: j.model.Model}
	needed := max(c.Turn, 1)
	if slices.ContainsFunc(transcripts, func(t *ocena.Transcript) bool { return len(t.Turns) < needed }) {
		h.fault = &ocena.Fault{Cause: CauseNoEvidence, Message: fmt.Sprintf("the transcript has no turn %d to judge", needed)}
	} else {
		siblings = slices.DeleteFunc(slices.Clone(siblings), func(s ocena.Criterion) bool { return s.Turn != c.Turn })
		var err error
		if h, err = j.share(ctx, p, siblings); err != nil {
			return hearing{}, err
		}
	}
	h.judgement.Rubric, h.judgement.Confident = c.Text, h.Confident
	h.judgement.Exchange = &ocena.JudgeExchange{System: p.system, Prompt: p.text(), Replies: slices.Clone(h.replies)}
	return h, nil
}

// share lets identical questions in flight wait for one call, which only the
// first of them pays for.
func (j *Judge) share(ctx context.Context, p prompt, siblings []ocena.Criterion) (hearing, error) {
	key := j.key(p)
	for ctx.Err() == nil {
		j.mu.Lock()
		f, waiting := j.flights[key]
		if !waiting {
			f = &flight{done: make(chan struct{})}
			j.flights[key] = f
		}
		j.mu.Unlock()

		if !waiting {
			f.hearing, f.err = j.recallOrAsk(ctx, key, p, siblings)
			j.mu.Lock()
			delete(j.flights, key)
			j.mu.Unlock()
			close(f.done)
			return f.hearing, f.err
		}
		select {
		case <-ctx.Done():
		case <-f.done:
			// An error may be the first caller's own, such as its cancellation.
			if f.err == nil {
				h := f.hearing
				h.judgement = ocena.Judgement{Cached: h.fault == nil}
				return h, nil
			}
		}
	}
	return hearing{}, ctx.Err()
}

// remembered is a cache value. The prompt is left out: it can be rendered again.
type remembered struct {
	Model string `json:"model"`
	Reply string `json:"reply"`
}

func (j *Judge) key(p prompt) string {
	return ocena.Digest(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s%s", j.identity, p.system, p.schema(), p.evidence, p.task))
}

func (j *Judge) recallOrAsk(ctx context.Context, key string, p prompt, siblings []ocena.Criterion) (hearing, error) {
	if h, ok := j.recall(ctx, key, p); ok {
		return h, nil
	}
	h, err := j.ask(ctx, p, siblings)
	if err == nil && h.fault == nil && j.cache != nil {
		value, _ := json.Marshal(remembered{h.model, h.replies[len(h.replies)-1]})
		j.cache.Cache(key, value)
	}
	return h, err
}

// recall reads the cache. A value that cannot be read is a miss, which costs a
// call but never a wrong verdict.
func (j *Judge) recall(ctx context.Context, key string, p prompt) (hearing, bool) {
	if j.cache == nil {
		return hearing{}, false
	}
	var r remembered
	if value, err := j.cache.Cached(ctx, key); err != nil || json.Unmarshal(value, &r) != nil {
		return hearing{}, false
	}
	ruling, err := parse(r.Reply, p.verdicts)
	return hearing{ruling: ruling, model: r.Model, replies: []string{r.Reply}, judgement: ocena.Judgement{Cached: true}}, err == nil
}
