package check

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"ocena"
)

// samples has a value for each check, of which badTurn fails all and goodTurn none.
var samples = map[string]string{
	"must_include":     `["ok","` + strings.Repeat("o", 90) + `"]`,
	"must_not_include": `["bad"]`,
	"must_not_leak":    `["bad"]`,
	"must_match":       `["o+k"]`,
	"must_not_match":   `["b.d"]`,
	"equals":           `"\"` + strings.Repeat("o", 90) + `k\""`,
	"must_be_json":     `{"type":"string"}`,
	"must_cite":        `["faq.md",{"id":"faq.md"}]`,
	"must_call":        `[{"name":"pay","args":{"n":1}},"pay"]`,
	"must_not_call":    `["drop",{"name":"drop","args":{"n":1}}]`,
	"call_order":       `["pay","pay"]`,
	"max_tool_calls":   `4`,
	"max_latency":      `"2s"`,
	"max_tokens":       `10`,
	"max_cost":         `0.5`,
	"state":            `{"a":1}`,
	"state_unchanged":  `true`,
	"jq":               `[".state.a == 1"]`,
	"must_change":      `["src", "**/*.go", "!src/gen"]`,
	"must_not_change":  `["tests/**"]`,
	"script":           `["sh","-c","grep -q bad && echo fail || echo pass"]`,
}

var (
	goodTurn = `{"output":"\"` + strings.Repeat("o", 90) + `k\"","sources":[{"id":"faq.md"}],"state":{"a":1},
		"state_before":{"a":1},"tool_calls":[{"name":"pay","arguments":{"n":1}},{"name":"pay","arguments":{}}],
		"latency":"1s","usage":{"input_tokens":1},"cost":0.1,"changes":{"files":[{"path":"src/a.go"}]}}`
	badTurn = `{"output":"[\"bad\"]","state":{"a":2},"state_before":{"a":1},"latency":"9s","usage":{"input_tokens":99},
		"cost":9,"tool_calls":[` + strings.Repeat(`{"name":"drop","arguments":{"n":1}},`, 12) + `{"name":"other"}],
		"changes":{"files":[{"path":"src/gen/a.go"},{"path":"tests/deep/a.py"}]}}`
)

func TestVerdictsAndDefinitionsMatch(t *testing.T) {
	for key, value := range samples {
		if key == "script" && runtime.GOOS == "windows" {
			continue
		}
		written := `{"` + key + `":` + value + `}`
		for place, c := range map[string]*ocena.Case{
			"case":     parse[ocena.Case](t, written),
			"turn":     parse[ocena.Case](t, `{"turns":[`+written+`]}`),
			"defaults": {Defaults: parse[ocena.Checks](t, written)},
		} {
			t.Run(key+"/"+place, func(t *testing.T) {
				matchDefinitions(t, c, goodTurn, ocena.Pass)
				matchDefinitions(t, c, badTurn, ocena.Fail)
			})
		}
	}
}

func matchDefinitions(t *testing.T, c *ocena.Case, turn string, want ocena.Outcome) {
	transcript := parse[ocena.Transcript](t, `{"turns":[`+turn+`]}`)
	k := New(t.TempDir())
	verdicts := append(k.Turn(t.Context(), c, transcript, 1), k.Case(t.Context(), c, transcript, true)...)
	definitions := Definitions(c)
	if len(verdicts) != len(definitions) {
		t.Errorf("%+v are not the verdicts of %+v", verdicts, definitions)
	}
	for _, d := range definitions {
		found := slices.ContainsFunc(verdicts, func(v ocena.Verdict) bool {
			caused := want == ocena.Pass || v.Cause == d.Cause || strings.HasPrefix(v.Cause, d.Cause+":")
			return v.Criterion == d.Criterion && v.Turn == d.Turn && v.Layer == d.Layer && v.Outcome == want && caused
		})
		if !found {
			t.Errorf("no verdict %q on %+v in %+v", want, d, verdicts)
		}
	}
}

func hashes(t *testing.T, keys, defaults string) []string {
	c := parse[ocena.Case](t, "{"+keys+"}")
	c.Defaults = parse[ocena.Checks](t, "{"+defaults+"}")
	var all []string
	for _, d := range Definitions(c) {
		all = append(all, d.Hash)
	}
	slices.Sort(all)
	return all
}

func TestAHashFollowsWhatIsAsked(t *testing.T) {
	const (
		one = `{"name":"pay","args":{"a":1,"b":2}}`
		two = `{"name":"pay","args":{"a":2}}`
	)
	for _, r := range []struct {
		a, b, defaultsOfB string
		same              bool
	}{
		{a: `"must_include":["a","b"]`, b: `"must_include":["b","a","b"]`, same: true},
		{a: `"must_include":["a"]`, defaultsOfB: `"must_include":["a"]`, same: true},
		{a: `"must_call":[` + one + `,` + two + `]`, b: `"must_call":[` + two + `,` + one + `]`, same: true},
		{a: `"must_call":[` + one + `]`, b: `"must_call":[{"name":"pay","args":{"b":2, "a":1}}]`, same: true},
		{a: `"must_call":["pay"]`, b: `"must_call":[{"name":"pay","args":{}}]`, same: true},
		{a: `"state":{"a":1,"b":2}`, b: `"state":{"b":2,"a":1}`, same: true},
		{a: `"max_cost":1`, defaultsOfB: `"max_cost":1`, same: true},
		{a: `"rubric":["kind"]`, b: `"id":"other"`, same: true},

		{a: `"must_include":["a"]`, b: `"must_not_include":["a"]`},
		{a: `"must_call":[` + one + `]`, b: `"must_call":[` + two + `]`},
		{a: `"must_call":["pay"]`, b: `"must_call":[{"name":"pay","times":1}]`},
		{a: `"must_cite":[{"id":"` + strings.Repeat("x", 500) + `a"}]`, b: `"must_cite":[{"id":"` + strings.Repeat("x", 500) + `b"}]`},
		{a: `"call_order":["a","b"]`, b: `"call_order":["b","a"]`},
		{a: `"state":{"id":9007199254740993}`, b: `"state":{"id":9007199254740992}`},
		{a: `"max_latency":"1s"`, b: `"max_latency":"2s"`},
		{a: `"script":["a b"]`, b: `"script":["a","b"]`},
		{a: `"jq":[".output == .expected"],"expected":"a"`, b: `"jq":[".output == .expected"],"expected":"b"`},
		{a: `"turns":[{"equals":"a"},{}]`, b: `"turns":[{},{"equals":"a"}]`},
		{a: `"turns":[{},{}],"max_cost":1`, b: `"turns":[{},{}]`, defaultsOfB: `"max_cost":1`},
	} {
		if same := slices.Equal(hashes(t, r.a, ""), hashes(t, r.b, r.defaultsOfB)); same != r.same {
			t.Errorf("%s and %s%s: same is %v", r.a, r.b, r.defaultsOfB, same)
		}
	}
	if twice := hashes(t, `"must_call":["pay","pay"]`, ""); len(slices.Compact(twice)) != 3 {
		t.Error("a second call is not an expectation of its own")
	}
}
