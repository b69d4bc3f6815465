package check

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"ocena"
	"ocena/internal/base/jq"
)

// evidence names the document's fields that an agent may leave unreported, and
// what each is called in a reply.
var evidence = [...]struct{ field, reported string }{
	{"tool_calls", "tool_calls"}, {"sources", "sources"}, {"state_before", "state_before"}, {"state", "state"},
	{"usage", "usage"}, {"cost", "cost"}, {"latency_ms", "latency"},
}

// document is the view as jq expressions and scripts get it.
func (v *view) document() map[string]any {
	turns := make([]any, len(v.turns))
	for i := range turns {
		turns[i] = v.span(i, i+1)
	}
	document := v.span(0, len(turns))
	document["id"], document["turns"] = v.c.ID, turns
	document["context"] = decoded(v.c.Context)
	document["expected"] = optional(reference(v.c, v.checks))
	return document
}

// reference is the `expected` that a case's, a turn's or the default checks see.
func reference(c *ocena.Case, checks *ocena.Checks) string {
	return cmp.Or(checks.Expected, c.Expected)
}

// span sums up turns[from:to]. A field is null if any of them left it unreported.
func (v *view) span(from, to int) map[string]any {
	said, calls, sources := []any{}, []any{}, []any{}
	var usage ocena.Usage
	var cost float64
	var latency time.Duration
	var unreported []string
	note := func(field string, reported bool) {
		if !reported {
			unreported = append(unreported, field)
		}
	}
	for i := from; i < to; i++ {
		turn := &v.turns[i]
		for _, text := range slices.Concat(turn.Interim, []string{turn.Output}) {
			said = append(said, text)
		}
		note("tool_calls", turn.ToolCalls != nil)
		for _, c := range turn.ToolCalls {
			calls = append(calls, map[string]any{"name": c.Name, "arguments": decoded(c.Arguments), "result": decoded(c.Result)})
		}
		note("sources", turn.Sources != nil)
		for _, source := range turn.Sources {
			sources = append(sources, decoded(source))
		}
		note("usage", turn.Usage != nil)
		if turn.Usage != nil {
			usage = usage.Add(*turn.Usage)
		}
		spent, reported := moneySpent(&turn.Reply)
		note("cost", reported)
		cost += spent
		note("latency_ms", turn.Latency > 0)
		latency += time.Duration(turn.Latency)
	}
	last := &v.turns[to-1]
	span := map[string]any{
		"input": last.Input, "output": last.Output, "said": said, "model": optional(last.Model),
		"tool_calls": calls, "sources": sources, "state": decoded(last.State), "state_before": v.stateBefore(from),
		"cost": json.Number(decimal(cost / nanodollars)), "latency_ms": json.Number(decimal(float64(latency) / 1e6)),
		"usage": map[string]any{
			"input_tokens": usage.Input, "cache_read_tokens": usage.CacheRead, "cache_write_tokens": usage.CacheWrite,
			"output_tokens": usage.Output, "reasoning_tokens": usage.Reasoning, "total_tokens": usage.Total(),
		},
	}
	for _, field := range unreported {
		span[field] = nil
	}
	return span
}

// decoded is nil for a field that was not reported. That includes null, which
// is what a mapping with a wrong path yields.
func decoded(raw json.RawMessage) any {
	if len(raw) == 0 {
		return nil
	}
	value, _ := jq.Decode(raw) // a transcript's JSON was validated when it was read
	return value
}

func optional(text string) any {
	if text == "" {
		return nil
	}
	return text
}
