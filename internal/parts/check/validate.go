package check

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/match"
)

// Validate reports, by key, each check that cannot run, cannot fail or cannot
// pass. Only checks that it has accepted should reach a Checker.
func Validate(checks *ocena.Checks, report func(key, message string)) {
	refuse := func(key string, err error) {
		if err != nil {
			report(key, err.Error())
		}
	}
	each := func(key string, items []string, try func(string) error) {
		for _, item := range items {
			if item == "" || try == nil && blank(item) {
				report(key, "an item is empty, or nothing but white space")
			} else if try != nil {
				refuse(key, try(item))
			}
		}
	}
	each("must_include", checks.MustInclude, nil)
	each("must_not_include", checks.MustNotInclude, nil)
	each("must_not_leak", checks.MustNotLeak, nil)
	each("must_match", checks.MustMatch, tryRegexp)
	each("must_not_match", checks.MustNotMatch, tryRegexp)
	each("call_order", checks.CallOrder, tryName)
	each("jq", checks.JQ, func(text string) error { return errorOf(compileQuery(text)) })
	each("script", checks.Script[:min(1, len(checks.Script))], nil)
	each("rubric", checks.Rubric, nil)

	if checks.MustBeJSON != nil {
		refuse("must_be_json", errorOf(compileSchema(string(checks.MustBeJSON))))
	}
	if checks.MustCite != nil {
		refuse("must_cite", errorOf(compileCitations(string(checks.MustCite))))
	}
	if checks.State != nil {
		refuse("state", errorOf(match.Compile(checks.State)))
		if state, isObject := decoded(checks.State).(map[string]any); isObject && len(state) == 0 {
			report("state", `{} matches any state; for an empty one write {"$exact": {}}`)
		} else if decoded(checks.State) == nil {
			report("state", "null matches no state; write a pattern, or leave the key out")
		}
	}
	for i, c := range checks.MustCall {
		refuse("must_call", tryCall(c))
		if c.Times != nil && slices.ContainsFunc(checks.MustCall[:i], func(earlier ocena.Call) bool {
			return earlier.Times != nil && earlier.Name == c.Name && string(earlier.Args) == string(c.Args)
		}) {
			report("must_call", c.Name+" is listed twice with times and the same args; list it once, with the total")
		}
	}
	for _, c := range checks.MustNotCall {
		refuse("must_not_call", tryCall(c))
		if c.Times != nil {
			report("must_not_call", c.Name+" cannot have times here; for an exact count, use must_call")
		}
	}
	for i := range budgets {
		if limit, _ := budgets[i].limit(checks); limit < 0 {
			report(budgets[i].key, "a limit cannot be negative")
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func blank(text string) bool {
	for _, piece := range loose.pieces(text, 0) {
		if strings.TrimSpace(piece) != "" {
			return false
		}
	}
	return true
}

func tryRegexp(expression string) error {
	if strings.Contains(expression, "\b") {
		return fmt.Errorf(`%q holds a backspace; in JSON, and in YAML's double quotes, a word boundary is written \\b`, expression)
	}
	_, err := syntax.Parse(expression, syntax.Perl) // all that can fail in compiling it
	if err != nil && slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, func(s string) bool { return strings.Contains(expression, s) }) {
		return fmt.Errorf("%w; RE2 has no lookaround, so combine must_match with must_not_match", err)
	}
	return err
}

// tryName refuses names that no call would have, which must_not_call would always pass.
func tryName(name string) error {
	if blank(name) || name != strings.TrimSpace(name) || strings.ContainsAny(name, ",*") {
		return fmt.Errorf("%q is not a tool's name; write each name in full, as an item of its own", name)
	}
	return nil
}

func tryCall(c ocena.Call) error {
	if err := tryName(c.Name); err != nil {
		return err
	}
	if c.Times != nil && *c.Times < 0 {
		return fmt.Errorf("times of %s cannot be negative", c.Name)
	}
	if c.Args == nil {
		return nil
	}
	if _, isObject := decoded(c.Args).(map[string]any); !isObject {
		return fmt.Errorf(`args of %s must be an object, such as {"order_id": "41822"}`, c.Name)
	}
	if _, err := match.Compile(c.Args); err != nil {
		return fmt.Errorf("args of %s: %w", c.Name, err)
	}
	return nil
}
