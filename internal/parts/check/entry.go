package check

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"

	"ocena"
	"ocena/internal/base/plain"
)

// entry is all that there is to know about one check.
type entry struct {
	key   string // in files
	field string // in ocena.Checks
	doc   string // for editors
	layer ocena.Layer
	// early marks a check that can fail before the conversation is complete.
	early bool
	// verbatim marks a value that holds only the project's own names. All text
	// in any other is redacted.
	verbatim bool
	rule     rule

	index int // in the table, and so of its field
}

// rule validates and evaluates a check. Its methods are given the check's field
// of ocena.Checks, and only when that is written.
type rule interface {
	valueType() reflect.Type
	// problems says why the value cannot run, cannot fail or cannot pass.
	// Several are joined with errors.Join.
	problems(value reflect.Value) error
	// items lists the expectations on which run gives verdicts.
	items(value reflect.Value) []item
	run(v *view, entry *entry, value reflect.Value)
}

// The entries that need no judge, in the order of their verdicts: the early
// ones, the others, and then the budgets.
var freeChecks, unbudgeted, budgets []*entry

func init() {
	var early, late []*entry
	for i := range table {
		entry := &table[i]
		entry.index = i
		_, isBudget := entry.rule.(*budget)
		_, isScores := entry.rule.(scores)
		switch {
		case entry.layer == ocena.LayerJudge || isScores:
		case isBudget:
			entry.early = true
			budgets = append(budgets, entry)
		case entry.early:
			early = append(early, entry)
		default:
			late = append(late, entry)
		}
	}
	unbudgeted = slices.Concat(early, late)
	freeChecks = slices.Concat(unbudgeted, budgets)
}

// in gives the entry's field of checks, and whether it is written. An empty list is not.
func (e *entry) in(checks *ocena.Checks) (value reflect.Value, written bool) {
	value = reflect.ValueOf(checks).Elem().Field(e.index)
	if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return value, value.Len() > 0
	}
	return value, !value.IsZero()
}

// Validate reports, by key, each check that cannot run, cannot fail or cannot
// pass. Only checks that it has accepted should reach a Checker.
func Validate(checks *ocena.Checks, report func(key, message string)) {
	for i := range table {
		entry := &table[i]
		if value, written := entry.in(checks); written {
			reportEach(entry.key, entry.rule.problems(value), report)
		}
	}
}

func reportEach(key string, err error, report func(key, message string)) {
	if joined, several := err.(interface{ Unwrap() []error }); several {
		for _, err := range joined.Unwrap() {
			reportEach(key, err, report)
		}
	} else if err != nil {
		report(key, err.Error())
	}
}

// item is one expectation within a check's value.
type item struct {
	name string // empty where the key names it enough
	// namesakes is how many earlier items have its name and must be told apart from it.
	namesakes  int
	definition string
}

// names gives the criterion of the item's verdicts, and the cause of its failure.
func (it item) names(key string) (criterion, cause string) {
	name := plain.Clip(it.name, 80)
	if name != it.name {
		name += ocena.Digest([]byte(it.name))[:8]
	}
	cause = key
	if name != "" {
		cause += ":" + name
	}
	if it.namesakes > 0 {
		return cause + "#" + strconv.Itoa(it.namesakes+1), cause
	}
	return cause, cause
}

func as[T any](value reflect.Value) T {
	return *value.Addr().Interface().(*T)
}

// whole is the rule of a check whose value is one expectation. T is the type of
// its field: a pointer, where the zero value can be written.
type whole[T any] struct {
	name     func(T) string // optional
	validate func(T) error  // optional
	evaluate func(expectation, T)
}

func (whole[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

func (r whole[T]) problems(value reflect.Value) error {
	if r.validate == nil {
		return nil
	}
	return r.validate(as[T](value))
}

func (r whole[T]) item(value T) item {
	if r.name == nil {
		return item{}
	}
	return item{name: r.name(value)}
}

func (r whole[T]) items(value reflect.Value) []item {
	only := r.item(as[T](value))
	data, _ := json.Marshal(value.Interface()) // raw fields were validated on load
	only.definition = plain.Sorted(data, "")
	return []item{only}
}

func (r whole[T]) run(v *view, entry *entry, value reflect.Value) {
	written := as[T](value)
	r.evaluate(v.expect(entry, r.item(written)), written)
}

// each is the rule of a check whose value is a list of texts, each an expectation.
type each struct {
	validate func(string) error
	evaluate func(expectation, string)
}

var errEmptyItem = errors.New("an item is empty, or nothing but white space")

func (each) valueType() reflect.Type { return reflect.TypeFor[[]string]() }

func (r each) problems(value reflect.Value) error {
	return validateEach(as[[]string](value), r.validate)
}

func validateEach(texts []string, validate func(string) error) error {
	var problems []error
	for _, text := range texts {
		err := errEmptyItem
		if text != "" {
			err = validate(text)
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}

func (each) items(value reflect.Value) []item {
	var items []item
	for _, text := range as[[]string](value) {
		items = append(items, item{name: text, definition: text})
	}
	return items
}

func (r each) run(v *view, entry *entry, value reflect.Value) {
	for _, text := range as[[]string](value) {
		r.evaluate(v.expect(entry, item{name: text}), text)
	}
}
