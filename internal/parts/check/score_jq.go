package check

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"

	"ocena/internal/base/jq"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
)

// one is the single value of a score's expression. Null is none, since it is what a wrong path gives.
func (v *view) one(expression string) (any, error) {
	if expression == ".output" { // the commonest by far
		return v.last().Output, nil
	}
	query, err := v.queries.get(expression, jq.CompileStrict)
	if err != nil {
		return nil, err
	}
	document := v.briefDocument()
	if strings.Contains(expression, "turns") || strings.Contains(expression, "relevant") {
		document.complete(v)
	}
	var unreported *gap
	values, missing, err := query.Run(v.ctx, document.root, func(object map[string]any, key string) {
		if unreported == nil {
			unreported = document.gapAt(object, key)
		}
	})
	switch {
	case unreported != nil:
		return nil, (*unreportedError)(unreported)
	case err != nil:
		return nil, fmt.Errorf("%s. If such a reply should score 0, catch it with jq's try", plain.Clip(err.Error(), 500))
	case missing != nil:
		const advice = "If it may be absent, say what that means with jq's //"
		return nil, fmt.Errorf("%s: %s. %s", describeMissing("", missing), plain.Clip(expression, 200), advice)
	case len(values) != 1:
		return nil, fmt.Errorf("jq gave %d values, want one: %s", len(values), plain.Clip(expression, 200))
	case values[0] == nil:
		return nil, fmt.Errorf("jq gave null: %s", plain.Clip(expression, 200))
	}
	return values[0], nil
}

// number reads true as 1, and false as 0.
func (v *view) number(expression string) (m measured, err error) {
	value, err := v.one(expression)
	if err != nil {
		return m, err
	}
	switch value := value.(type) {
	case bool:
		if value {
			m.Value = 1
		}
	case int:
		m.Value = float64(value)
	case float64:
		m.Value = value
	case *big.Int:
		m.Value, _ = value.Float64()
	case json.Number:
		m.Value, err = value.Float64()
	default:
		err = fmt.Errorf("jq gave %s, want a number from 0 to 1: %s", match.Show(value), plain.Clip(expression, 200))
	}
	return m, err
}
