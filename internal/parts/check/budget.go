package check

import (
	"math"
	"strconv"
	"time"

	"ocena"
)

// budget is a limit on something that each turn spends. Amounts are whole
// numbers of its smallest unit, so that sums are exact.
type budget struct {
	key, field, excess string
	limit              func(*ocena.Checks) (float64, bool)
	spent              func(*ocena.Reply) (amount float64, reported bool)
	show               func(float64) string
}

const nanodollars = 1e9

var budgets = [...]budget{
	{
		"max_tool_calls", "tool_calls", "too many tool calls",
		func(c *ocena.Checks) (float64, bool) { return amount(c.MaxToolCalls, 1) },
		func(r *ocena.Reply) (float64, bool) { return float64(len(r.ToolCalls)), r.ToolCalls != nil },
		decimal,
	},
	{
		"max_latency", "latency", "too slow",
		func(c *ocena.Checks) (float64, bool) { return amount(c.MaxLatency, 1) },
		func(r *ocena.Reply) (float64, bool) { return float64(r.Latency), r.Latency > 0 },
		func(n float64) string { return time.Duration(n).Round(time.Microsecond).String() },
	},
	{
		"max_tokens", "usage", "too many tokens",
		func(c *ocena.Checks) (float64, bool) { return amount(c.MaxTokens, 1) },
		func(r *ocena.Reply) (float64, bool) {
			if r.Usage == nil {
				return 0, false
			}
			return float64(r.Usage.Total()), true
		},
		decimal,
	},
	{
		"max_cost", "cost", "too costly",
		func(c *ocena.Checks) (float64, bool) { return amount(c.MaxCost, nanodollars) },
		func(r *ocena.Reply) (float64, bool) { return amount(r.Cost, nanodollars) },
		func(n float64) string { return "$" + decimal(n/nanodollars) },
	},
}

func amount[T ~int | ~int64 | ~float64](value *T, unit float64) (float64, bool) {
	if value == nil {
		return 0, false
	}
	return math.Round(float64(*value) * unit), true
}

func decimal(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func (b *budget) setIn(checks *ocena.Checks) bool {
	_, set := b.limit(checks)
	return set
}

// spentIn takes a negative amount, which some agents send for "unknown", as unreported.
func (b *budget) spentIn(turn *ocena.Exchange) (float64, bool) {
	spent, reported := b.spent(&turn.Reply)
	return max(spent, 0), reported && spent >= 0
}

// budgets holds the sum over the view to the limits written in checks.
func (v *view) budgets(checks *ocena.Checks) {
	for i := range budgets {
		b := &budgets[i]
		limit, set := b.limit(checks)
		if !set {
			continue
		}
		total, silent := 0.0, -1
		for turn := range v.turns {
			spent, reported := b.spentIn(&v.turns[turn])
			if total += spent; !reported && silent < 0 {
				silent = turn
			}
		}
		switch e := b.expect(v); {
		case total > limit:
			e.fail("%s: %s, limit %s", b.excess, b.show(total), b.show(limit))
		case silent >= 0:
			e.unreported(b.field, silent)
		default:
			e.pass()
		}
	}
}

func (b *budget) expect(v *view) expectation {
	if b.field == "tool_calls" {
		return v.expect(ocena.LayerTools, b.key, "")
	}
	return v.expect(ocena.LayerBudget, b.key, "")
}

// turnBudgets applies the suite's limits, and the implicit one on tool calls.
// They cannot know how long a conversation is, so they limit each turn.
func (v *view) turnBudgets() {
	for i := range budgets {
		b := &budgets[i]
		limit, written := 0.0, false
		if v.c.Defaults != nil {
			limit, written = b.limit(v.c.Defaults)
		}
		switch {
		case b.setIn(&v.c.Checks):
		case written:
			v.eachTurn(b, limit, true)
		case b.field == "tool_calls":
			v.eachTurn(b, ocena.DefaultMaxToolCalls, false)
		}
	}
}

// eachTurn limits the turns that have no limit of their own.
func (v *view) eachTurn(b *budget, limit float64, written bool) {
	e, measured, silent := b.expect(v), false, -1
	for turn := range v.turns {
		if turn < len(v.c.Turns) && b.setIn(&v.c.Turns[turn].Checks) {
			continue
		}
		switch spent, reported := b.spentIn(&v.turns[turn]); {
		case spent > limit:
			e.fail("%s%s: %s, limit %s", b.excess, v.in(turn), b.show(spent), b.show(limit))
			return
		case reported:
			measured = true
		case written && silent < 0:
			silent = turn
		}
	}
	if silent >= 0 {
		e.unreported(b.field, silent)
	} else if measured {
		e.pass()
	}
}
