package match

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena/internal/base/jq"
)

func compare(t *testing.T, pattern, text string) (*Pattern, any) {
	t.Helper()
	p, err := Compile(json.RawMessage(pattern))
	if err != nil {
		t.Fatalf("%s: %v", pattern, err)
	}
	value, err := jq.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p, value
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		pattern string
		yes, no []string
	}{
		{`2`, []string{`2`, `2.0`, `0.2e1`, `20E-1`}, []string{`"2"`, `-2`, `2.0000000000000000001`, `20`, `[2]`, `{}`}},
		{`100`, []string{`1e2`, `1E+2`}, []string{`1e-2`, `1e999999999999999999999`}},
		{`0`, []string{`-0`, `0.0`, `0e99999999999999999999`}, []string{`false`, `null`, `""`, `1e-999999999`}},
		{`9007199254740993`, []string{`9007199254740993.0`}, []string{`9007199254740992`}},
		{`1e999999999`, []string{`10e999999998`}, []string{`1e999999998`}},
		{`1e99999999999999999998`, []string{`1e99999999999999999998`}, []string{`1e99999999999999999999`}},
		{`"a"`, []string{`"a"`}, []string{`"A"`, `"a "`, `["a"]`}},
		{`{"a":null}`, []string{`{"a":null}`}, []string{`{}`, `{"a":false}`, `null`}},
		{`{"f":{"a":1,"b":2}}`, []string{`{"f":{"b":2.0,"a":1,"c":3},"g":1}`}, []string{`{"f":{"a":1}}`, `{"f":[]}`}},
		{`{}`, []string{`{}`, `{"a":1}`}, []string{`[]`, `null`}},
		{`["x","y"]`, []string{`["x","y"]`}, []string{`["y","x"]`, `["x"]`, `["x","y","z"]`}},
		{`[]`, []string{`[]`}, []string{`[1]`, `null`, `{}`}},
		{`{"$unordered":["x","y","y"]}`, []string{`["y","x","y"]`}, []string{`["x","x","y"]`, `["x","y"]`, `["x","y","y","y"]`, `"x"`}},
		{`{"$unordered":[{"a":1},{"a":1,"b":2}]}`, []string{`[{"a":1,"b":2},{"a":1}]`}, []string{`[{"a":1},{"a":1}]`}},
		{`{"$any_of":[1,{"$regex":"^a"}]}`, []string{`1.0`, `"ab"`}, []string{`"ba"`, `2`}},
		{`{"$regex":"\\d"}`, []string{`"a1"`}, []string{`1`, `"a"`, `["1"]`}},
		{`{"$approx":0.3}`, []string{`0.30000000000000004`}, []string{`0.31`, `"0.3"`}},
		{`{"$approx":[10,0.01]}`, []string{`10.01`, `9.99`}, []string{`10.010000000000000000001`, `-10`, `1e999999999`}},
		{`{"$approx":[0,1]}`, []string{`-1`, `0`, `1e-999999999`}, []string{`-1.5`, `null`, `"0"`}},
		{`{"$exact":{"a":{"b":{"$regex":"x"}}}}`, []string{`{"a":{"b":"x"}}`}, []string{`{"a":{"b":"x"},"c":1}`, `{"a":{"b":"x","c":null}}`}},
		{`{"$exact":{}}`, []string{`{}`}, []string{`{"a":1}`}},
		{`{"a":{"$absent":true}}`, []string{`{}`}, []string{`{"a":null}`, `[]`}},
		{`{"a":{"$absent":false}}`, []string{`{"a":null}`}, []string{`{}`}},
		{`{"a":{"$any_of":[null,{"$absent":true}]}}`, []string{`{}`, `{"a":null}`}, []string{`{"a":0}`}},
		{`{"$$gt":5}`, []string{`{"$gt":5}`}, []string{`{"$$gt":5}`, `6`}},
	} {
		for want, values := range map[bool][]string{true: c.yes, false: c.no} {
			for _, text := range values {
				p, value := compare(t, c.pattern, text)
				if p.Matches(value) != want || (len(p.Mismatches(value)) == 0) != want {
					t.Errorf("%s against %s: want %v; mismatches %v", c.pattern, text, want, p.Mismatches(value))
				}
			}
		}
	}
}

func TestMismatchesNameEveryPath(t *testing.T) {
	p, value := compare(t,
		`{"z":{"$exact":{}},"criteria":{"sponsor":true,"budget":{"$any_of":[1,2]}},"legs":[{"to":"SEA"}],"a.b":[1],"gone":{"$absent":true},"u":{"$unordered":[1,2]}}`,
		`{"z":{"k":"<v>"},"criteria":{"budget":3},"legs":[{"to":"JFK"}],"a.b":[],"gone":0,"u":[1,1]}`)
	var got []string
	for _, m := range p.Mismatches(value) {
		got = append(got, m.In("state"))
	}
	want := []string{
		`state["a.b"] has length 0, want 1: []`,
		`state.criteria.budget is 3, want {"$any_of":[1,2]}`,
		`state.criteria.sponsor is missing, want true`,
		`state.gone is 0, want no such key`,
		`state.legs[0].to is "JFK", want "SEA"`,
		`state.u is [1,1], with no item left for 2`,
		`state.z also holds {"k":"<v>"}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for pattern, want := range map[string]string{
		`{"a":[{"$anyof":[1]}]}`:          `at a[0]: unknown operator "$anyof"`,
		`{"$exact":{"$gt":1}}`:            `write "$$gt"`,
		`{"$regex":"a","b":1}`:            "only key",
		`{"$regex":"("}`:                  "missing closing",
		`{"$regex":""}`:                   "takes a regular expression",
		`{"$any_of":[]}`:                  "one or more",
		`{"$unordered":"a"}`:              "takes a list",
		`{"$approx":"1"}`:                 "takes a number",
		`{"$approx":[1,-1]}`:              "takes a number",
		`{"$approx":[1e999999999,1]}`:     "places",
		`{"$approx":[0e99999999999,1]}`:   "places",
		`{"$absent":true}`:                "value of a key",
		`{"a":[{"$absent":true}]}`:        "value of a key",
		`{"a":{"$absent":"yes"}}`:         "true or false",
		`{"$any_of":[{"$absent":false}]}`: "value of a key",
		`{} {}`:                           "more text",
	} {
		if _, err := Compile(json.RawMessage(pattern)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`{"a":{"$unordered":[1,{"$any_of":[2,"x"]}]}}`, `{"a":[2.0,1]}`)
	f.Add(`{"$approx":[1e-1000,1e1000]}`, `-1e99999999999999999999`)
	f.Add(`{"$exact":{"$$a":{"$regex":"\\pL"},"b":{"$absent":true}}}`, `{"$a":"ż","":[{}]}`)
	f.Fuzz(func(t *testing.T, pattern, text string) {
		value, err := jq.Decode([]byte(text))
		if err != nil {
			return
		}
		if !Exactly(value).Matches(value) {
			t.Error("the value differs from itself")
		}
		if p, err := Compile(json.RawMessage(pattern)); err == nil && p.Matches(value) != (len(p.Mismatches(value)) == 0) {
			t.Error("Matches and Mismatches disagree")
		}
	})
}
