package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/itchyny/gojq"

	"ocena"
	"ocena/internal/base/jq"
	"ocena/internal/base/plain"
	"ocena/internal/parts/agent/mcpclient"
	"ocena/internal/parts/chat"
	"ocena/internal/parts/llm"
)

// toolFunc returns what the model is told. A tool that fails is part of the
// conversation; an error means that the trial cannot be measured.
type toolFunc func(ctx context.Context, arguments json.RawMessage) (text string, failed bool, err error)

type tool struct {
	llm.Tool
	run toolFunc
}

// toolbox is a loop agent's tools by name.
type toolbox map[string]tool

// with lays mocks over b, field by field, and leaves b as it is.
func (b toolbox) with(mocks map[string]ocena.Tool) (toolbox, error) {
	if len(mocks) == 0 {
		return b, nil
	}
	b = maps.Clone(b)
	for name, mock := range mocks {
		t := b[name]
		t.Name, t.Description = name, cmp.Or(mock.Description, t.Description)
		if mock.Parameters != nil {
			t.Parameters = mock.Parameters
		}
		switch {
		case mock.JQ != "":
			query, err := jq.Compile(mock.JQ)
			if err != nil {
				return nil, fmt.Errorf("the mock of %s: %w", name, err)
			}
			t.run = computed(name, query)
		case mock.Result != nil:
			t.run = fixed(string(mock.Result))
		case t.run == nil:
			t.run = fixed(`"ok"`)
		}
		b[name] = t
	}
	return b, nil
}

func (b toolbox) run(ctx context.Context, call llm.ToolCall) (text string, failed bool, err error) {
	t, known := b[call.Name]
	switch {
	case !known:
		return "There is no tool named " + call.Name + ".", true, nil
	case len(call.Arguments) == 0 || call.Arguments[0] != '{':
		return "The arguments must be a JSON object.", true, nil
	}
	return t.run(ctx, call.Arguments)
}

func fixed(value string) toolFunc {
	text := unquote(value)
	return func(context.Context, json.RawMessage) (string, bool, error) { return text, false, nil }
}

func computed(name string, query *jq.Query) toolFunc {
	return func(ctx context.Context, arguments json.RawMessage) (string, bool, error) {
		value, err := one(apply(ctx, query, string(arguments)))
		if raised, ok := errors.AsType[gojq.ValueError](err); ok {
			data, err := plain.JSON(raised.Value())
			return unquote(string(data)), true, err
		}
		if err != nil {
			return "", false, &ocena.Fault{
				Cause:   causeMock,
				Message: "the mock of " + name + " failed: " + err.Error(),
				Detail:  chat.Excerpt(string(arguments)),
			}
		}
		return unquote(value), false, nil
	}
}

func remote(server *mcpclient.Client, name string) toolFunc {
	return func(ctx context.Context, arguments json.RawMessage) (string, bool, error) {
		text, failed, err := server.Call(ctx, name, arguments)
		if err != nil {
			return "", false, &ocena.Fault{Cause: "agent:mcp", Message: chat.Headline(err.Error()), Detail: err.Error()}
		}
		return text, failed, nil
	}
}

// unquote gives a JSON string's text, and any other value as it is.
func unquote(value string) string {
	text := value
	_ = json.Unmarshal([]byte(value), &text) // other values leave it alone
	return text
}
