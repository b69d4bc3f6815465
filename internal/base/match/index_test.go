package match

import (
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"ocena/internal/base/jq"
)

func agreesWithTryingEach(t interface{ Fatalf(string, ...any) }, p *Pattern, all []any) (want []int) {
	for i, value := range all {
		if p.Matches(value) {
			want = append(want, i)
		}
	}
	if got := NewIndex(all).Matching(p); !slices.Equal(got, want) {
		t.Fatalf("%s matches %v, want %v", Show(p.source), got, want)
	}
	return want
}

func TestIndexFindsWhatTryingEachFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(values(2), fewValues, 4*fewValues).Draw(t, "values")
		if p, err := (scope{}).compile(rapid.SampledFrom(all).Draw(t, "pattern")); err == nil {
			agreesWithTryingEach(t, p, all)
		}
	})
}

func TestIndexKnowsTheOperators(t *testing.T) {
	all, err := jq.Decode([]byte(`[{"a": 2}, {"a": 2.0}, {"a": 20e-1, "b": null}, {"a": "2"}, {"b": 2}, {"a": [1, 2, 2]}, {"a": {"a": 2}}, {"$a": 2}, 2, null]`))
	if err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{
		`{"a": 2}`, `{"b": null}`, `{"$$a": 2}`, `2.0`, `{"$exact": {"a": 2}}`, `{"a": {"$any_of": [3, "2"]}}`, `{"a": {"$approx": [2.1, 1]}}`,
		`{"a": {"$regex": "2"}}`, `{"a": {"$absent": true}, "b": 2}`, `{"a": {"$unordered": [2, 1, 2]}}`, `{"a": {"a": 2}}`,
	} {
		p, err := Compile(json.RawMessage(pattern))
		if err != nil || agreesWithTryingEach(t, p, all.([]any)) == nil {
			t.Errorf("%s matches nothing (error: %v)", pattern, err)
		}
	}
}

func TestDiffersNeverOvercounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, value := Exactly(values(2).Draw(t, "pattern")), values(2).Draw(t, "value")
		if n := len(p.Mismatches(value)); p.Differs(value, n+1) {
			t.Fatalf("there are only %d mismatches", n)
		}
	})
}
