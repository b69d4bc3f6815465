package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"ocena"
	"ocena/internal/parts/llm"
)

// inquiry is the calls that one question takes.
type inquiry struct {
	*Judge
	hearing   hearing
	responses []llm.Response
}

// ask puts p to the model, and adds up what that took.
func (j *Judge) ask(ctx context.Context, p prompt, siblings []ocena.Criterion) (hearing, error) {
	message := llm.Message{Role: llm.User, Text: p.text()}
	cached, release := j.cachePrefix(ctx, p, siblings)
	defer release()
	if cached {
		message.CachePrefix = len(p.evidence)
	}
	req := llm.Request{System: p.system, Messages: []llm.Message{message}, Schema: p.schema(), MaxTokens: j.model.MaxTokens, ExplicitCache: true}

	in := inquiry{Judge: j, hearing: hearing{model: j.model.Model}}
	h := &in.hearing
	if err := llm.Blame(in.rule(ctx, req, p.verdicts), "judge"); err != nil && !errors.As(err, &h.fault) {
		return hearing{}, err
	}
	for _, resp := range in.responses {
		if resp.Claim != nil {
			first, err := resp.Claim(ctx, h.fault == nil)
			if err != nil {
				return hearing{}, err
			}
			if !first {
				continue
			}
		}
		h.judgement.Calls++
		h.judgement.Usage = h.judgement.Usage.Add(resp.Usage)
		h.judgement.Cost = h.judgement.Cost.Add(j.prices.Charge(j.model, resp))
		h.judgement.Latency += ocena.Duration(resp.Latency)
	}
	h.judgement.Cached = h.fault == nil && h.judgement.Calls == 0
	return *h, nil
}

// rule asks until it has a valid verdict, at most twice.
func (in *inquiry) rule(ctx context.Context, req llm.Request, verdicts []string) error {
	h := &in.hearing
	var problem error
	for ; req.Attempt < 2; req.Attempt++ {
		resp, err := in.call(ctx, req)
		if err != nil {
			if fault, ok := errors.AsType[*ocena.Fault](err); ok && fault.Detail != "" {
				h.replies = append(h.replies, fault.Detail)
			}
			return err
		}
		h.model = cmp.Or(resp.Model, h.model)
		h.replies = append(h.replies, cmp.Or(resp.Text, resp.Refusal))
		if err := in.checkWhole(ctx, req, resp); err != nil {
			return err
		}
		switch resp.Stop {
		case llm.StopRefusal:
			return &ocena.Fault{Cause: CauseRefused, Message: strings.TrimSpace(fmt.Sprintf("%s refused to judge this. %.200s", h.model, resp.Refusal))}
		case llm.StopMaxTokens:
			problem = fmt.Errorf("it was cut off at %d tokens; raise the judge's max_tokens or lower its effort", req.MaxTokens)
			req.MaxTokens = max(req.MaxTokens, min(max(4*req.MaxTokens, defaultMaxTokens), mostRoom))
		case llm.StopEnd:
			if h.ruling, problem = parse(resp.Text, verdicts); problem == nil {
				return nil
			}
		default:
			problem = errors.New("the model stopped before it had finished")
		}
	}
	return &ocena.Fault{Cause: CauseUnreadable, Message: fmt.Sprintf("no readable verdict from %s in two replies; in the last, %v", h.model, problem)}
}

// mostRoom keeps a retry's cap within what current models accept.
const mostRoom = 32_000

func (in *inquiry) call(ctx context.Context, req llm.Request) (llm.Response, error) {
	resp, err := in.client.Complete(ctx, req)
	if err == nil {
		in.responses = append(in.responses, resp)
	}
	return resp, err
}
