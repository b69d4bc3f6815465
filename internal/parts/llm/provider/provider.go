// Package provider picks the client for a model in the settings. It is apart
// from llm so that only what really calls a model links the vendors' SDKs.
package provider

import (
	"fmt"

	"ocena/internal/base/config"
	"ocena/internal/parts/llm"
	"ocena/internal/parts/llm/anthropic"
	"ocena/internal/parts/llm/openai"
)

// New returns a client that sends each request to m once.
func New(m config.Model) (llm.Client, error) { return open(m) }

// NewBatcher returns the batch API of m's server. Whether the server has one
// shows only when a batch is submitted.
func NewBatcher(m config.Model) (llm.Batcher, error) { return open(m) }

type vendor interface {
	llm.Client
	llm.Batcher
}

func open(m config.Model) (v vendor, err error) {
	switch m.Provider {
	case "anthropic":
		v, err = anthropic.New(m)
	case "openai":
		v, err = openai.New(m)
	default:
		err = fmt.Errorf("%s has the provider %q; use anthropic, or openai for any server that speaks its API", m.Model, m.Provider)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}
