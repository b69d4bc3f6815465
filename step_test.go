package ocena_test

import (
	"encoding/json"
	"strings"
	"testing"

	"ocena"
)

func stepsOf(r ocena.Reply) string {
	var words []string
	for _, step := range r.Steps() {
		if step.Kind == ocena.StepToolCall {
			words = append(words, step.Call.Name+"()")
		} else {
			words = append(words, step.Text)
		}
	}
	return strings.Join(words, " ")
}

func TestStepsKeepTheirOrderThroughJSON(t *testing.T) {
	for story, want := range map[string]string{
		"f() g() a b": `{"output":"b","interim":["a"],"tool_calls":[{"name":"f"},{"name":"g"}]}`,
		"a f()":       `{"output":"a","tool_calls":[{"name":"f"}],"order":["text","tool_call"]}`,
		"f() a g() b": `{"output":"b","interim":["a"],"tool_calls":[{"name":"f"},{"name":"g"}],` +
			`"order":["tool_call","text","tool_call","text"]}`,
	} {
		var built, read ocena.Reply
		for word := range strings.FieldsSeq(story) {
			if name, isCall := strings.CutSuffix(word, "()"); isCall {
				built.AddToolCall(ocena.ToolCall{Name: name})
			} else {
				built.AddText(word)
			}
		}
		data, err := json.Marshal(built)
		if err != nil || string(data) != want {
			t.Errorf("%s is stored as %s, %v", story, data, err)
		}
		if err := json.Unmarshal(data, &read); err != nil || stepsOf(read) != story {
			t.Errorf("%s is read as %s, %v", story, stepsOf(read), err)
		}
	}
}

func TestAnOrderThatDoesNotFitLosesNoStep(t *testing.T) {
	for _, order := range [][]ocena.StepKind{
		nil,
		{ocena.StepText, ocena.StepText},
		{ocena.StepText, ocena.StepToolCall, ocena.StepToolCall, ocena.StepText},
		{ocena.StepText, "other", ocena.StepToolCall, ocena.StepText},
	} {
		r := ocena.Reply{Interim: []string{"a"}, Output: "b", ToolCalls: []ocena.ToolCall{{Name: "f"}}, Order: order}
		if got := stepsOf(r); got != "f() a b" {
			t.Errorf("%v gives %s", order, got)
		}
	}
}
