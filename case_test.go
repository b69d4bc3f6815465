package ocena_test

import (
	"encoding/json"
	"slices"
	"testing"

	"ocena"
)

const fullCase = `{"id":"a","tags":["t"],"note":"n","turns":[{"input":"hi","must_include":["x"]}],"context":{"k":1},
	"tools":{"f":{"result":1}},"must_call":["f"],"rubric":["kind"],"expected":"e","repeat":3,"must_pass":true,
	"known_failure":"why","source":{"from":"otlp"}}`

func parse(t *testing.T, text string) *ocena.Case {
	t.Helper()
	c := &ocena.Case{Defaults: &ocena.Checks{MustNotLeak: []string{"x"}}}
	if err := json.Unmarshal([]byte(text), c); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAQuestionIsWhatTheAgentIsAsked(t *testing.T) {
	c := parse(t, fullCase)
	before := c.Hash()
	question := c.Question()
	got, err := json.Marshal(question)
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"id":"","turns":[{"input":"hi"}],"context":{"k":1},"tools":{"f":{"result":1}}}`
	if string(got) != want || question.Defaults != nil {
		t.Errorf("got %s with defaults %v", got, question.Defaults)
	}
	if c.Hash() != before {
		t.Error("the case itself was changed")
	}
}

func TestABareExpectedValueIsHashedAndJudgedAsItsText(t *testing.T) {
	bare := parse(t, `{"expected":40.50,"rubric":["r"],"turns":[{"expected":true,"rubric":["r"]}]}`)
	quoted := parse(t, `{"expected":"40.50","rubric":["r"],"turns":[{"expected":"true","rubric":["r"]}]}`)
	if bare.Hash() != quoted.Hash() || !slices.Equal(bare.Criteria(), quoted.Criteria()) {
		t.Errorf("%v and %v differ", bare.Criteria(), quoted.Criteria())
	}
	if string(bare.Turns[0].Expected) != "true" {
		t.Error("hashing changed the case")
	}
}
