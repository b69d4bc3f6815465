package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/parts/chat"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/modelserver"
)

// player is a model that plays one side of a conversation: the agent or its user.
type player struct {
	model  config.Model
	client llm.Client
	prices llm.Prices
	host   *modelserver.Server
}

func newPlayer(m config.Model, client llm.Client, prices llm.Prices) player {
	return player{m, client, prices, modelserver.New(m)}
}

// checkPrompt makes sure that the model read all of req. If that takes another
// call, it is added to cost.
func (p player) checkPrompt(ctx context.Context, req llm.Request, response llm.Response, cost *ocena.Cost) error {
	charged := func(ctx context.Context, req llm.Request) (llm.Response, error) {
		response, err := p.client.Complete(ctx, req)
		if err == nil {
			*cost = cost.Add(p.prices.Charge(p.model, response))
		}
		return response, err
	}
	err := p.host.CheckWhole(ctx, modelserver.Call{Request: req, Response: response, Client: llm.ClientFunc(charged)})
	if fault, ok := errors.AsType[*ocena.Fault](err); ok {
		sent := *fault
		sent.Unsent = false // req itself was answered
		return &sent
	}
	return err
}

// wholeText is a response's text without its reasoning. Anything short of a
// whole message is a fault of the part that the model plays.
func wholeText(response llm.Response, part, who string) (string, error) {
	text, unclosed := llm.DropReasoning(response.Text)
	fault := &ocena.Fault{Cause: part + ":truncated", Detail: chat.Excerpt(response.Text)}
	switch {
	case response.Stop == llm.StopRefusal:
		reason := chat.Headline(cmp.Or(response.Refusal, "no reason given"))
		fault.Cause = part + ":refusal"
		fault.Message = "the vendor of " + who + " refused the request: " + reason
	case response.Stop == llm.StopMaxTokens:
		fault.Message = who + " was cut off at its token limit; raise max_tokens"
	case response.Stop != llm.StopEnd && response.Stop != llm.StopTools, unclosed != nil:
		fault.Message = fmt.Sprintf("%s stopped before its message was whole (stop reason: %s)", who, response.Stop)
	default:
		return text, nil
	}
	return "", fault
}
