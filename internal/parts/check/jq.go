package check

import (
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/jq"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
	"ocena/internal/base/strict"
)

func validateQuery(expression string) error {
	_, err := jq.Compile(expression)
	return err
}

func jqHolds(e expectation, expression string) {
	query, err := e.queries.get(expression, jq.CompileStrict)
	if err != nil {
		e.broken(err)
		return
	}
	document := e.document()
	var unreported *gap
	values, missing, err := query.Run(e.ctx, document.root, func(object map[string]any, key string) {
		if unreported == nil {
			unreported = document.gapAt(object, key)
		}
	})
	shown := plain.Clip(expression, 200)
	untrue := slices.IndexFunc(values, func(value any) bool { return value != true })
	switch {
	case unreported != nil:
		e.unreported(strings.TrimSuffix(unreported.key, "_ms"), unreported.turn)
	case err != nil:
		e.broken(err)
	case len(values) == 0:
		e.fail("jq gave nothing, want true: %s%s", shown, describeMissing("; ", missing))
	case untrue >= 0:
		e.fail("jq gave %s, want true: %s%s", match.Show(values[untrue]), shown, describeMissing("; ", missing))
	case missing != nil:
		const advice = "If it may be absent, say what that means, as in (.key // 0) or .key == null"
		e.give(ocena.Error, "jq:missing_key", describeMissing("jq gave true, but ", missing)+": "+shown+". "+advice)
	default:
		e.pass()
	}
}

func describeMissing(lead string, all []jq.Missing) string {
	if all == nil {
		return ""
	}
	missing := all[0]
	words := lead + strict.Quote(missing.Key) + " is not there"
	if nearest, near := strict.Nearest(missing.Key, missing.Beside); near {
		return words + " (did you mean " + strict.Quote(nearest) + "?)"
	}
	if len(missing.Beside) > 0 {
		return words + " (the keys are " + match.Show(missing.Beside) + ")"
	}
	return words
}
