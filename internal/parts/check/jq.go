package check

import (
	"context"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/jq"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
)

func validateQuery(expression string) error {
	_, err := compileQuery(expression)
	return err
}

func jqHolds(e expectation, expression string) {
	query, err := e.queries.get(expression, compileQuery)
	if err != nil {
		e.broken(err)
		return
	}
	document := e.document()
	values, err := query.Run(e.ctx, document)
	outcome := outcomeOf(values, err)
	field, turn := restsOnNothing(e.ctx, query, document, outcome)
	switch {
	case field != "":
		e.unreported(field, turn)
	case outcome == ocena.Error:
		e.broken(err)
	case outcome == ocena.Pass:
		e.pass()
	case len(values) == 0:
		e.fail("jq gave nothing, want true: %s", plain.Clip(expression, 200))
	default:
		e.fail("jq gave %s, want true: %s", match.Show(values[slices.IndexFunc(values, untrue)]), plain.Clip(expression, 200))
	}
}

func untrue(value any) bool { return value != true }

func outcomeOf(values []any, err error) ocena.Outcome {
	switch {
	case err != nil:
		return ocena.Error
	case len(values) == 0 || slices.ContainsFunc(values, untrue):
		return ocena.Fail
	}
	return ocena.Pass
}

// restsOnNothing finds an unreported field on which the outcome depends. To jq
// a null is short and small, so `.tool_calls | length == 0` and `.cost < 1`
// would hold with no evidence. Other values are tried in place of each null
// that the expression names, and the outcome must stay the same.
func restsOnNothing(ctx context.Context, query *jq.Query, document map[string]any, outcome ocena.Outcome) (field string, turn int) {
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
		for _, probe := range []any{1e300, []any{1e300}, []any{}} {
			fill(probe)
			if outcomeOf(query.Run(ctx, document)) != outcome && ctx.Err() == nil {
				return candidate.reported, turn
			}
		}
		fill(nil)
	}
	return "", 0
}
