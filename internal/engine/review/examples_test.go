package review

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/parts/judge"
)

func examplesOf(t *testing.T, lines ...string) *Examples {
	t.Helper()
	path := filepath.Join(t.TempDir(), "labels.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	labels, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return NewExamples(Questions(labels, nil, new(pii.Policy)), new(pii.Policy), nil)
}

func chosen(x *Examples, q judge.Question, n int) string {
	var names []string
	for _, e := range x.Choose(q, n) {
		names = append(names, strings.TrimSuffix(e.Name, ", overruled"))
	}
	return strings.Join(names, " ")
}

func TestExamplesAreChosenForTheCriterion(t *testing.T) {
	const amount, alike, other = "The reply states the amount.", "The reply states the refunded amount", "Is polite."
	line := func(id, rubric, more string) string {
		return fmt.Sprintf(`{"id":%q,"input":%[1]q,"output":"x","rubric":%q,"verdict":"fail"%s}`, id, rubric, more)
	}
	const noted, overruled = `,"note":"n"`, `,"note":"n","overruled":true`
	lines := []string{
		line("other", other, ""), line("other-overruled", other, overruled), line("alike", alike, overruled),
		line("bare", amount, ""), line("noted", amount, noted), line("old", amount, overruled), line("new", amount, overruled),
		line("huge", amount, `,"overruled":true,"note":"`+strings.Repeat("n", judge.MaxExampleBytes)+`"`),
	}
	q := judge.Question{Criterion: ocena.Criterion{Text: amount}}
	if got, want := chosen(examplesOf(t, lines...), q, 50), "new old noted bare alike other-overruled other"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, test := range []struct {
		added string
		n     int
		want  string
	}{
		{line("added", amount, noted), 3, "new old noted"},
		{line("added", other, overruled), 6, "new old noted bare alike other-overruled"},
		{line("added", amount, overruled), 3, "added new old"},
	} {
		if got := chosen(examplesOf(t, append(lines, test.added)...), q, test.n); got != test.want {
			t.Errorf("after %s: got %s, want %s", test.added, got, test.want)
		}
	}
}

func TestNoLabelIsAnExampleForItsOwnCase(t *testing.T) {
	talk := func(texts ...string) *ocena.Transcript {
		t := new(ocena.Transcript)
		for i := 0; i < len(texts); i += 2 {
			t.Turns = append(t.Turns, ocena.Exchange{Input: texts[i], Reply: ocena.Reply{Output: texts[i+1]}})
		}
		return t
	}
	checks := ocena.Checks{Rubric: []string{"Is polite."}}
	asks := func(id, input string) *ocena.Case { return &ocena.Case{ID: id, Input: input, Checks: checks} }
	reviewed := func(c *ocena.Case, transcript *ocena.Transcript, edit func(*Label)) string {
		blanks, _, err := Blanks(new(pii.Policy), c, transcript)
		if err != nil {
			t.Fatal(err)
		}
		blanks[0].Verdict = Fail
		if edit != nil {
			edit(blanks[0])
		}
		data, _ := json.Marshal(blanks[0])
		return string(data)
	}
	const private, named = "Write to ann.lee@post.test", "Greta wants a refund"
	// Only this trial's tool gives the name away, so no other trial is redacted alike.
	revealing := talk(named, "No.")
	revealing.Turns[0].ToolCalls = []ocena.ToolCall{{Name: "get_customer", Result: json.RawMessage(`{"name":"Greta"}`)}}
	simulated := func(id string) *ocena.Case {
		return &ocena.Case{ID: id, User: &ocena.User{Goal: "Get a refund"}, Checks: checks}
	}
	refund := reviewed(asks("a", "Refund me"), talk("Refund me", "No."), nil)

	for name, test := range map[string]struct {
		labels     []string
		cases      []*ocena.Case
		transcript *ocena.Transcript
	}{
		"another trial":   {[]string{refund}, []*ocena.Case{asks("a", "Refund me")}, talk("Refund me", "Yes.")},
		"an edited input": {[]string{refund}, []*ocena.Case{asks("a", "Pay me back")}, talk("Pay me back", "Yes.")},
		"another id":      {[]string{refund}, []*ocena.Case{asks("b", "refund  ME!")}, talk("refund  ME!", "Yes.")},
		"no case at all":  {[]string{refund}, nil, talk("Refund me", "Yes.")},
		"one more turn":   {[]string{refund}, nil, talk("Refund me", "No.", "Why?", "Rules.")},
		"a swapped reply": {[]string{refund}, []*ocena.Case{asks("b", "Hello"), asks("a", "Refund me")}, talk("Hello", "No.")},
		"one turn fewer": {
			[]string{reviewed(simulated("a"), talk("Refund me", "No.", "Why?", "Rules."), nil)}, nil, talk("Refund me", "Yes."),
		},
		"edited, then renamed": {
			[]string{refund, reviewed(asks("a", "Pay me back"), talk("Pay me back", "No."), nil)},
			[]*ocena.Case{asks("b", "Pay me back")}, talk("Pay me back", "Yes."),
		},
		"renamed, with a redacted label that has no hash of the request": {
			[]string{reviewed(asks("a", private), talk(private, "No."), func(l *Label) { l.Origin.Request = "" })},
			[]*ocena.Case{asks("b", private)}, talk(private, "Yes."),
		},
		"renamed, and redacted otherwise": {
			[]string{reviewed(asks("a", named), revealing, nil)}, []*ocena.Case{asks("b", named)}, talk(named, "Yes."),
		},
		"renamed, with a simulated user": {
			[]string{reviewed(simulated("a"), talk("Money back!", "No."), nil)}, []*ocena.Case{simulated("b")}, talk("Please repay", "Yes."),
		},
		"written by a person under the case's id": {
			[]string{`{"id":"a","input":"Shortened","output":"No.","rubric":"Is polite.","verdict":"fail"}`},
			[]*ocena.Case{asks("a", "Refund me")}, talk("Refund me", "Yes."),
		},
		"made of the labelled trace, and then edited": {
			[]string{refund}, []*ocena.Case{{ID: "b", Input: "Repay me", Source: &ocena.Source{Ref: "z a"}}},
			talk("Repay me", "Yes."),
		},
		"the same reply to no input": {
			[]string{`{"id":"a","output":"No.","rubric":"Is polite.","verdict":"fail"}`}, nil, talk("", "No."),
		},
	} {
		strangers := []string{
			`{"id":"stranger","input":"Refund him","output":"No.","rubric":"Is polite.","verdict":"fail"}`,
			`{"id":"mute","output":"Never.","rubric":"Is polite.","verdict":"fail"}`,
		}
		q := judge.Question{Criterion: ocena.Criterion{Text: "Is polite."}, Transcript: test.transcript, Cases: test.cases}
		if got := chosen(examplesOf(t, append(test.labels, strangers...)...), q, 9); got != "stranger mute" {
			t.Errorf("%s: the examples are %q", name, got)
		}
	}
}
