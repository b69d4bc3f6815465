// Package match compares JSON values with patterns. It serves tool arguments,
// state and cited sources alike. Values are as jq.Decode gives them.
package match

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ocena/internal/base/jq"
)

type kind int

const (
	scalar kind = iota
	object
	list
	unordered
	anyOf
	regex
	approx
	absent
	present
)

// Pattern describes a set of JSON values. It is safe for concurrent use.
type Pattern struct {
	kind   kind
	source any        // as written: a scalar's value, and what reasons quote
	keys   []string   // an object's, sorted
	items  []*Pattern // an object's values by key, a list's items, or the choices
	closed bool       // the object may hold no other keys
	regex  *regexp.Regexp
	lo, hi decimal
}

// Compile reads a pattern. An error names the place in it that is wrong.
func Compile(data json.RawMessage) (*Pattern, error) {
	source, err := jq.Decode(data)
	if err != nil {
		return nil, err
	}
	return scope{}.compile(source)
}

// Exactly is the pattern that only value matches. No key in it is an operator.
func Exactly(value any) *Pattern {
	p, _ := scope{closed: true, literal: true}.compile(value) // only operators can be wrong
	return p
}

// scope is what a part of a pattern inherits from those around it.
type scope struct {
	at      *path
	closed  bool
	literal bool
	ofKey   bool // this is a key's value, the one thing that can be absent
}

func (s scope) compile(source any) (*Pattern, error) {
	switch source := source.(type) {
	case map[string]any:
		return s.object(source)
	case []any:
		return s.sequence(list, source, source)
	}
	return &Pattern{kind: scalar, source: source}, nil
}

func (s scope) object(source map[string]any) (*Pattern, error) {
	p := &Pattern{kind: object, source: source, closed: s.closed}
	written := make(map[string]string, len(source))
	for _, key := range slices.Sorted(maps.Keys(source)) {
		switch {
		case s.literal || !strings.HasPrefix(key, "$"):
			written[key] = key
		case strings.HasPrefix(key, "$$"):
			written[key[1:]] = key
		default:
			return s.operator(key, source)
		}
	}
	p.keys = slices.Sorted(maps.Keys(written))
	for _, key := range p.keys {
		inner := s
		inner.at, inner.ofKey = s.at.key(key), true
		item, err := inner.compile(source[written[key]])
		if err != nil {
			return nil, err
		}
		p.items = append(p.items, item)
	}
	return p, nil
}

func (s scope) sequence(kind kind, source any, items []any) (*Pattern, error) {
	p := &Pattern{kind: kind, source: source}
	for i, source := range items {
		inner := s
		if kind != anyOf {
			inner.at, inner.ofKey = s.at.index(i), false
		}
		item, err := inner.compile(source)
		if err != nil {
			return nil, err
		}
		p.items = append(p.items, item)
	}
	return p, nil
}

var operators = []string{"$absent", "$any_of", "$approx", "$exact", "$regex", "$unordered"}

func (s scope) operator(name string, source map[string]any) (*Pattern, error) {
	if !slices.Contains(operators, name) {
		return nil, s.errorf("unknown operator %q; use %s, or write %q for a key of that name",
			name, strings.Join(operators, ", "), "$"+name)
	}
	if len(source) > 1 {
		return nil, s.errorf("%s must be the only key of its object", name)
	}
	operand := source[name]
	items, isList := operand.([]any)
	switch name {
	case "$exact":
		s.closed = true
		return s.compile(operand)
	case "$any_of":
		if len(items) == 0 {
			return nil, s.errorf("$any_of takes a list of one or more patterns")
		}
		return s.sequence(anyOf, source, items)
	case "$unordered":
		if !isList {
			return nil, s.errorf("$unordered takes a list")
		}
		return s.sequence(unordered, source, items)
	case "$regex":
		text, _ := operand.(string)
		if text == "" {
			return nil, s.errorf("$regex takes a regular expression, as a string")
		}
		compiled, err := regexp.Compile(text)
		if err != nil {
			return nil, s.errorf("$regex: %v", err)
		}
		return &Pattern{kind: regex, source: source, regex: compiled}, nil
	case "$approx":
		if !isList {
			items = []any{operand, defaultTolerance}
		}
		return s.approx(source, items)
	}
	switch {
	case !s.ofKey:
		return nil, s.errorf(`$absent must be the value of a key, as in {"coupon": {"$absent": true}}`)
	case operand == true:
		return &Pattern{kind: absent, source: source}, nil
	case operand == false:
		return &Pattern{kind: present, source: source}, nil
	}
	return nil, s.errorf("$absent takes true or false")
}

// defaultTolerance forgives floating-point noise, and not a wrong cent.
const defaultTolerance = json.Number("0.000001")

func (s scope) approx(source any, operands []any) (*Pattern, error) {
	if len(operands) == 2 {
		centre, _ := operands[0].(json.Number)
		tolerance, _ := operands[1].(json.Number)
		if centre != "" && tolerance != "" && parseDecimal(tolerance).sign >= 0 {
			if !Modest(centre) || !Modest(tolerance) {
				return nil, s.errorf("$approx takes numbers of up to %d places", modestPlaces)
			}
			lo, hi := around(centre, tolerance)
			return &Pattern{kind: approx, source: source, lo: lo, hi: hi}, nil
		}
	}
	return nil, s.errorf("$approx takes a number, or a number and how far off it may be, as in [40, 0.5]")
}

func (s scope) errorf(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if s.at != nil {
		message = "at " + s.at.String() + ": " + message
	}
	return errors.New(message)
}
