package llm

import (
	"math"
	"strings"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/config"
)

func TestCharge(t *testing.T) {
	type usage = ocena.Usage
	const unknown = -1
	some := usage{Input: 10_000, Output: 1000}
	own := &config.Price{Input: 1, Output: 2}
	for name, test := range map[string]struct {
		prices Prices
		model  config.Model
		resp   Response
		want   float64
	}{
		"table":              {nil, config.Model{Model: "claude-opus-5-5"}, Response{Usage: some}, 0.06},
		"batch":              {nil, config.Model{Model: "claude-opus-5-5"}, Response{Usage: some, Batched: true}, 0.03},
		"cache":              {nil, config.Model{Model: "claude-opus-5-5"}, Response{Usage: usage{Input: 100, CacheRead: 900, CacheWrite: 1000}}, 0.00558},
		"reasoning":          {nil, config.Model{Model: "claude-opus-5-5"}, Response{Usage: usage{Output: 100, Reasoning: 900}}, 0.02},
		"dated id":           {nil, config.Model{Model: "claude-haiku-4-5-20251001"}, Response{Usage: some}, 0.015},
		"dated answer":       {nil, config.Model{Model: "alias"}, Response{Usage: some, Model: "gpt-5.6-luna-2026-07-30"}, 0.0032},
		"unknown answer":     {nil, config.Model{Model: "gpt-5.6-luna"}, Response{Usage: some, Model: "luna-internal"}, 0.0032},
		"at the long limit":  {nil, config.Model{Model: "claude-haiku-5-5"}, Response{Usage: usage{Input: 100_000}}, 0.01},
		"long with a cache":  {nil, config.Model{Model: "claude-haiku-5-5"}, Response{Usage: usage{Input: 100_000, CacheRead: 1000, Output: 1000}}, 0.05255},
		"long at OpenAI":     {nil, config.Model{Model: "gpt-5.6-terra"}, Response{Usage: usage{Input: 300_000, Output: 1000}}, 1.218},
		"settings":           {Prices{"claude-opus-5-5": *own}, config.Model{Model: "claude-opus-5-5"}, Response{Usage: some, Model: "claude-opus-5-5-20260901"}, 0.012},
		"own price":          {Prices{"m": {Input: 9}}, config.Model{Model: "m", Price: own}, Response{Usage: some, Model: "claude-opus-5-5"}, 0.012},
		"no cache price":     {nil, config.Model{Model: "m", Price: own}, Response{Usage: usage{CacheRead: 1000, CacheWrite: 1000}}, 0.002},
		"free, and no usage": {nil, config.Model{Model: "m", Price: &config.Price{}}, Response{}, 0},
		"no usage":           {nil, config.Model{Model: "claude-opus-5-5"}, Response{}, unknown},
		"unpriced":           {nil, config.Model{Model: "gemma4:26b"}, Response{Usage: some}, unknown},
		"a later version":    {nil, config.Model{Model: "claude-opus-5-9"}, Response{Usage: some}, unknown},
	} {
		got := test.prices.Charge(test.model, test.resp)
		if got.Unknown != (test.want == unknown) || math.Abs(got.USD-max(test.want, 0)) > 1e-12 {
			t.Errorf("%s: got %+v, want %v", name, got, test.want)
		}
	}
}

func TestEveryBuiltInPriceIsDated(t *testing.T) {
	for id, rate := range table() {
		if _, err := time.Parse(time.DateOnly, rate.Date); err != nil || rate.Input <= 0 || rate.Output <= rate.Input {
			t.Errorf("%s: %+v", id, rate)
		}
	}
}

func TestWorstCaseIsNeverExceeded(t *testing.T) {
	text := strings.Repeat("𓀀", 1000) // rare characters take a token for each byte
	req := Request{Messages: []Message{{Text: text}}, MaxTokens: 100}
	for id := range table() {
		m := config.Model{Model: id}
		dearest := Prices(nil).Cost(id, ocena.Usage{CacheWrite: len(text) + 200, Reasoning: 100})
		if worst := Prices(nil).WorstCase(m, req); worst.USD < dearest.USD || worst.USD > 2*dearest.USD {
			t.Errorf("%s: the worst case is %v, and a call can cost %v", id, worst.USD, dearest.USD)
		}
	}
}
