package check

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"ocena"
	"ocena/internal/base/match"
	"ocena/internal/base/plain"
)

// calls is the rule of a check whose value is a list of patterns for tool calls.
// They are evaluated together, since two may compete for one call.
type calls struct {
	validate func([]ocena.Call) error
	evaluate func(*callLog, []callPattern)
	// prohibits means that calls which the agent left out of its report count too.
	prohibits bool
}

func (calls) valueType() reflect.Type { return reflect.TypeFor[[]ocena.Call]() }

func (r calls) problems(value reflect.Value) error { return r.validate(as[[]ocena.Call](value)) }

func (calls) items(value reflect.Value) []item {
	written := as[[]ocena.Call](value)
	items := callItems(written)
	// A pattern that is written twice asks for two calls, so its copy is another expectation.
	copies := map[string]int{}
	for i, c := range written {
		definition := strconv.Quote(c.Name)
		if !anyArguments(c) {
			definition += plain.Sorted(c.Args, "")
		}
		if c.Times != nil {
			definition += " times " + strconv.Itoa(*c.Times)
		}
		copies[definition]++
		items[i].definition = definition + " copy " + strconv.Itoa(copies[definition])
	}
	return items
}

func callItems(written []ocena.Call) []item {
	items := make([]item, len(written))
	listed := map[string]int{}
	for i, c := range written {
		items[i] = item{name: c.Name, namesakes: listed[c.Name]}
		listed[c.Name]++
	}
	return items
}

func (r calls) run(v *view, entry *entry, value reflect.Value) {
	written := as[[]ocena.Call](value)
	log := v.callLog()
	if r.prohibits {
		log = v.withUnreported(log)
	}
	patterns := make([]callPattern, 0, len(written))
	for i, item := range callItems(written) {
		p := callPattern{expectation: v.expect(entry, item), Call: written[i]}
		if !anyArguments(p.Call) {
			var err error
			p.args, err = v.patterns.get(string(p.Args), compilePattern)
			if err != nil {
				p.broken(err)
				continue
			}
		}
		if t := log.byName[p.Name]; t != nil {
			p.named = t.calls
			p.matches = log.matching(t, p.args)
		}
		patterns = append(patterns, p)
	}
	r.evaluate(log, patterns)
}

// anyArguments reports whether a pattern asks nothing of the arguments.
func anyArguments(c ocena.Call) bool {
	return c.Args == nil || strings.Trim(string(c.Args), "{} \t\r\n") == ""
}

// callPattern is an item of must_call or must_not_call, set against the calls in a view.
type callPattern struct {
	expectation
	ocena.Call
	args    *match.Pattern // nil if any arguments do
	named   []int          // all calls to its tool
	matches []int          // those that it describes
}

// others yields the calls to the pattern's tool that it does not describe.
func (p callPattern) others(yield func(int) bool) {
	matches := p.matches
	for _, i := range p.named {
		if len(matches) > 0 && matches[0] == i {
			matches = matches[1:]
		} else if !yield(i) {
			return
		}
	}
}

// missingEvidence names what the agent left unreported, and in which turn, if a
// call that the pattern describes could have gone unseen.
func (p callPattern) missingEvidence(log *callLog) (field string, turn int) {
	if log.unreported != none {
		return "tool_calls", log.unreported
	}
	for i := range p.others {
		if log.calls[i].arguments() == nil {
			return "arguments", log.calls[i].turn
		}
	}
	return "", none
}

func (p callPattern) describe() string {
	if p.args == nil {
		return p.Name
	}
	return p.Name + " with " + match.Show(p.Args)
}

// validateToolName refuses names that no call would have, which must_not_call would always pass.
func validateToolName(name string) error {
	if blank(name) || name != strings.TrimSpace(name) || strings.ContainsAny(name, ",*") {
		return fmt.Errorf("%q is not a tool's name; write each name in full, as an item of its own", name)
	}
	return nil
}

func validateCall(c ocena.Call) error {
	if err := validateToolName(c.Name); err != nil {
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
