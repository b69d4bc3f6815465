package check

import (
	"context"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/jq"
	"ocena/internal/match"
)

func (v *view) jq(ctx context.Context, expression, expected string) {
	e := v.expect(ocena.LayerCustom, "jq", expression)
	query, err := v.queries.get(expression, compileQuery)
	if err != nil {
		e.broken(err)
		return
	}
	document := v.document(expected)
	values, err := query.Run(ctx, document)
	field, turn := restsOnNothing(ctx, query, document, allTrue(values))
	switch {
	case field != "":
		e.unreported(field, turn)
	case err != nil:
		e.broken(err)
	case allTrue(values):
		e.pass()
	case len(values) == 0:
		e.fail("jq gave nothing, want true: %s", match.Clip(expression, 200))
	default:
		wrong := values[slices.IndexFunc(values, func(value any) bool { return value != true })]
		e.fail("jq gave %s, want true: %s", match.Show(wrong), match.Clip(expression, 200))
	}
}

func allTrue(values []any) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(value any) bool { return value != true })
}

// restsOnNothing finds an unreported field on which the outcome depends. To jq
// a null is short and small, so `.tool_calls | length == 0` and `.cost < 1`
// would hold with no evidence. Each null that the expression names is swapped
// for a huge number, and the outcome must stay the same.
func restsOnNothing(ctx context.Context, query *jq.Query, document map[string]any, held bool) (field string, turn int) {
	for _, candidate := range evidence {
		if !strings.Contains(query.String(), candidate.field) {
			continue
		}
		var lacking []map[string]any
		for i, span := range slices.Backward(document["turns"].([]any)) {
			if span := span.(map[string]any); span[candidate.field] == nil {
				lacking, turn = append(lacking, span), i
			}
		}
		if len(lacking) == 0 {
			continue
		}
		if document[candidate.field] == nil {
			lacking = append(lacking, document)
		}
		fill := func(value any) {
			for _, span := range lacking {
				span[candidate.field] = value
			}
		}
		fill(1e300)
		values, _ := query.Run(ctx, document) // an error is one more way not to hold
		fill(nil)
		if allTrue(values) != held && ctx.Err() == nil {
			return candidate.reported, turn
		}
	}
	return "", 0
}
