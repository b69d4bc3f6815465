package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/jq"
	"ocena/internal/base/plain"
	"ocena/internal/parts/chat"
)

// mapping translates between ocena's JSON and an agent's. A nil query leaves
// its side as it is.
type mapping struct{ request, response *jq.Query }

func newMapping(cfg config.Agent) (m *mapping, err error) {
	m = &mapping{}
	if cfg.Request != "" {
		m.request, err = jq.Compile(cfg.Request)
		if err != nil {
			return nil, fmt.Errorf("the agent's request mapping: %w", err)
		}
	}
	if cfg.Response != "" {
		m.response, err = jq.Compile(cfg.Response)
		if err != nil {
			return nil, fmt.Errorf("the agent's response mapping: %w", err)
		}
	}
	return m, nil
}

// dialogue is one session's use of a mapping.
type dialogue struct {
	*mapping
	// id is ocena's session id; assigned is the agent's, once it has given one.
	id, assigned string
}

// encode writes a request as one line of JSON.
func (d *dialogue) encode(ctx context.Context, req ocena.Request) ([]byte, error) {
	// An API may need a session even for one message, so a mapping always has one.
	if req.SessionID != "" || d.request != nil {
		req.SessionID = cmp.Or(d.assigned, req.SessionID, d.id)
		if req.Messages == nil {
			req.Messages = []ocena.Message{}
		}
	}
	body, err := d.body(ctx, req)
	if err == nil && d.request != nil {
		err = d.checkPassedOn(ctx, req, body)
	}
	if err != nil {
		return nil, &ocena.Fault{
			Cause:   "agent:request_mapping",
			Message: "the request mapping failed: " + chat.Excerpt(err.Error()),
		}
	}
	return body, nil
}

func (m *mapping) body(ctx context.Context, req ocena.Request) ([]byte, error) {
	body, err := plain.JSON(req)
	if err != nil || m.request == nil {
		return body, err
	}
	mapped, err := one(apply(ctx, m.request, string(body)))
	return []byte(mapped), err
}

// decode reads a whole reply.
func (d *dialogue) decode(ctx context.Context, body string) (ocena.Reply, error) {
	body = strings.TrimPrefix(body, "\uFEFF")
	reply, err := d.read(ctx, body)
	if err != nil {
		return d.spend(ctx, body), err
	}
	return reply, nil
}

func (d *dialogue) read(ctx context.Context, body string) (ocena.Reply, error) {
	if d.response == nil || strings.TrimSpace(body) == "" {
		return d.accept(chat.Reply(body))
	}
	if err := chat.ValidReply(body); err != nil && (!errors.Is(err, chat.ErrNotJSON) || strings.HasPrefix(body, `{"`)) {
		return d.accept(chat.Reply(body))
	}
	mapped, err := one(apply(ctx, d.response, body))
	if err != nil {
		return ocena.Reply{}, mappingFault(err, body)
	}
	answer, err := chat.Reply(asReply(mapped))
	if fault, ok := errors.AsType[*ocena.Fault](err); ok {
		problem, _, _ := strings.Cut(fault.Message, "; this setting")
		fault.Message = "after the response mapping, " + problem
		if better := chat.Suggest(body); better != "" && better != d.response.String() && fault.Cause != chat.Reported {
			fault.Message += chat.Advice(better)
		}
		fault.Detail = "The reply:\n" + chat.Excerpt(body) + "\n\nAfter the mapping:\n" + chat.Excerpt(mapped)
	}
	return d.accept(answer, err)
}

// stream makes a reader whose events pass through the response mapping.
func (d *dialogue) stream(ctx context.Context) *chat.Stream {
	if d.response == nil {
		return &chat.Stream{}
	}
	return &chat.Stream{Map: func(event string) ([]string, error) {
		pieces, err := apply(ctx, d.response, event)
		if err != nil {
			return nil, mappingFault(err, event)
		}
		return pieces, nil
	}}
}

func (d *dialogue) accept(answer chat.Answer, err error) (ocena.Reply, error) {
	d.assigned = cmp.Or(answer.SessionID, d.assigned)
	return answer.Reply, err
}

// asReply lets a bare JSON string stand for a reply with that output.
func asReply(value string) string {
	if strings.HasPrefix(value, `"`) {
		return `{"output":` + value + `}`
	}
	return value
}

func mappingFault(err error, body string) *ocena.Fault {
	return &ocena.Fault{
		Cause:   "agent:response_mapping",
		Message: "the response mapping failed: " + chat.Excerpt(err.Error()),
		Detail:  chat.Excerpt(body),
	}
}

// apply runs a query on JSON, or else on the text as a string, and returns its
// values as JSON.
func apply(ctx context.Context, query *jq.Query, text string) ([]string, error) {
	input, err := jq.Decode([]byte(text))
	if err != nil {
		input = text
	}
	values, err := query.Run(ctx, input)
	if err != nil {
		return nil, err
	}
	encoded := make([]string, len(values))
	for i, value := range values {
		data, err := plain.JSON(value)
		if err != nil {
			return nil, err
		}
		encoded[i] = string(data)
	}
	return encoded, nil
}

func one(values []string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if len(values) != 1 {
		return "", fmt.Errorf("it gave %d values instead of one", len(values))
	}
	return values[0], nil
}
