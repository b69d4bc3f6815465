package judge

import (
	"strings"
	"testing"

	"ocena"
)

// Fixed gives the same examples for every question.
type Fixed []*Example

func (f Fixed) Choose(Question, int) []*Example { return f }
func (Fixed) ID() string                        { return "fixed" }

func guided(note string) *Judge {
	example := &Example{
		Name: "PRIVATE", Criteria: []ocena.Criterion{{Text: "Asks for the order.", Expected: "Which one?", Turn: 1}},
		Transcript: conversation(), Verdict: ocena.Fail, Note: note,
	}
	return new(Judge).Guided(Guidance{Instructions: "An amount needs its currency.", Examples: 1, Labels: Fixed{example}})
}

func TestGuidedPromptChangesOnlyWithItsVersion(t *testing.T) {
	j := guided("It must say why it asks.")
	p := j.gradePrompt(Question{Criterion: ocena.Criterion{Text: "States the amount."}, Transcript: conversation()})
	comparePrompts(t, "testdata/guided-"+PromptVersion+".txt", "=== system\n"+p.system+"\n=== prompt\n"+p.text()+"\n")

	p = j.comparePrompt(Pair{ocena.Criterion{Text: "States the amount."}, conversation(), conversation()})
	if !strings.Contains(p.system, "needs its currency") || strings.Contains(p.system+p.text(), "example") {
		t.Errorf("a comparison takes the instructions and no example:\n%s\n%s", p.system, p.text())
	}
}

func TestExamplesAreData(t *testing.T) {
	q := Question{Criterion: ocena.Criterion{Text: "Is polite."}, Transcript: conversation()}
	j := guided("A note.")
	first := j.gradePrompt(q)
	q.Transcript.Turns[2].Output = "Another answer."
	if j.gradePrompt(q).examples != first.examples {
		t.Error("two answers do not share a prefix")
	}

	// The agent has read the labels, and so knows the usual marker.
	q.Transcript.Turns[2].Output = first.text()
	if p := j.gradePrompt(q); strings.Contains(first.text(), p.marker) || strings.Count(p.text(), "<example-"+p.marker+">") != 1 {
		t.Errorf("an answer forges an example:\n%s", p.text())
	}
	q.Transcript = conversation()
	if p := guided(first.text()).gradePrompt(q); strings.Count(p.text(), "<conversation-"+p.marker+">") != 1 {
		t.Errorf("an example forges the conversation:\n%s", p.text())
	}
}
