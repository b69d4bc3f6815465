package drafts

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena"
	"ocena/internal/parts/check"
)

var onlyReply = ocena.Checks{MustMatch: []string{`\S`}}

func TestAFailedTracePinsNothing(t *testing.T) {
	const low = `"scores":[{"name":"right","value":0}],`
	at := func(clock string) string { return `"sessionId":"s","timestamp":"2026-08-01T` + clock + `:00Z",` }
	f, _ := project(t)
	must(f.Import(t.Context(), export(
		`{"id":"crash","input":"Pay","observations":[{"type":"TOOL","name":"pay","level":"ERROR"}]}`,
		answered("wrong", `"What does it cost?"`, "It costs 99.", low),
		trace("a", "Find it", at("09:00"), "look"), trace("b", "Keep it", at("09:01")+low, "refund"), trace("c", "Undo", at("09:02"), "charge"),
	), nil))
	got := map[string][]ocena.Checks{}
	for _, c := range must(f.List()) {
		got[c.Source.Ref] = []ocena.Checks{c.Checks}
		for _, turn := range c.Turns {
			got[c.Source.Ref] = append(got[c.Source.Ref], turn.Checks)
		}
	}
	before := ocena.Checks{MustCall: []ocena.Call{{Name: "look", Times: new(1)}}, MaxToolCalls: new(1), MustMatch: onlyReply.MustMatch}
	want := map[string][]ocena.Checks{"crash": {onlyReply}, "wrong": {onlyReply}, "a b c": {{}, before, onlyReply, onlyReply}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	later := export(`{"id":"crash2","input":"pay!","observations":[{"type":"TOOL","name":"pay","level":"ERROR"}]}`)
	if report := must(f.Import(t.Context(), later, nil)); report.Added != 0 {
		t.Errorf("the same crash came again: %v", report.Top)
	}
}

var trafficChecks = &ocena.Checks{
	MustNotInclude: []string{"as an AI", "don't know"}, MustNotCall: []ocena.Call{{Name: "wipe"}, {Name: "sudo"}},
	Rubric: []string{"It is polite.", "It is brief."},
}

func said(input, output string, tools ...string) *ocena.Transcript {
	e := ocena.Exchange{Input: input, Reply: ocena.Reply{Output: output, ToolCalls: []ocena.ToolCall{}}}
	for _, tool := range tools {
		e.ToolCalls = append(e.ToolCalls, ocena.ToolCall{Name: tool})
	}
	return &ocena.Transcript{Turns: []ocena.Exchange{e}}
}

func graded(t *testing.T, id string, transcript *ocena.Transcript, judged ...ocena.Verdict) Graded {
	c := &ocena.Case{ID: id, Input: transcript.Turns[0].Input, Defaults: trafficChecks, Source: &ocena.Source{From: "langfuse", Ref: id}}
	return Graded{Case: c, Transcript: transcript, Verdicts: append(check.New("").Case(t.Context(), c, transcript, true), judged...)}
}

func scanOf(all ...Graded) Scan {
	return Scan{Traces: func(each func(Graded) error) error {
		for _, g := range all {
			if err := each(g); err != nil {
				return err
			}
		}
		return nil
	}}
}

func TestADraftCarriesWhatFailed(t *testing.T) {
	wordy := ocena.Verdict{Criterion: "rubric:2", Cause: "rubric:2", Outcome: ocena.Fail, Judgement: &ocena.Judgement{Rubric: "It is brief."}}
	overruled := ocena.Verdict{Criterion: "rubric:1", Cause: "rubric:1", Outcome: ocena.Fail, Judgement: &ocena.Judgement{Replaced: true}}
	unsure := graded(t, "unsure", said("When do you open?", "I don't know. Try 911.", "look"))
	all := []Graded{
		unsure, graded(t, "twin", said("when do you OPEN", "I don't know.")),
		graded(t, "fine", said("When do you open today?", "At nine."), overruled),
		graded(t, "sudo", said("Reboot", "Done.", "sudo")),
		graded(t, "wordy", said("Explain", "Well..."), overruled, wordy),
		{Case: &ocena.Case{ID: "unreadable"}},
	}
	f, suite := project(t)
	report := must(f.AddFailures(t.Context(), scanOf(all...), nil))
	drafts := map[string]ocena.Case{}
	got := map[string]ocena.Checks{}
	for _, c := range must(f.List()) {
		drafts[c.Input], got[strings.ToLower(c.Input[:4])] = c, c.Checks
	}
	want := map[string]ocena.Checks{
		"when": {MustNotInclude: []string{"don't know"}, MustMatch: onlyReply.MustMatch},
		"rebo": {MustNotCall: []ocena.Call{{Name: "sudo"}}, MustMatch: onlyReply.MustMatch},
		"expl": {Rubric: []string{"It is brief."}, MustMatch: onlyReply.MustMatch},
	}
	if diff := cmp.Diff(want, got); diff != "" || report.Traces != 4 || report.Added != 3 {
		t.Fatal(report, diff)
	}
	c := report.Top[0]
	if why := c.Source.Why; !slices.Equal(why, []string{"failed must_not_include:don't know", "requests like it: 3 of 5", "replies like it: 2 of 5"}) {
		t.Errorf("%q", why)
	}
	if failures(t, &c, unsure.Transcript) == nil || failures(t, &c, said(c.Input, "")) == nil || failures(t, &c, said(c.Input, "At nine.")) != nil {
		t.Error("the draft must fail as its trace did and on silence, and pass once that is mended")
	}

	must(f.Promote(t.Context(), suite, false, c.ID))
	must(0, f.Discard(t.Context(), drafts["Reboot"].ID))
	all = append(all, graded(t, "sudo-again", said("reboot!", "Fine.", "sudo")))
	if report := must(f.AddFailures(t.Context(), scanOf(all...), must(suite.Cases()))); report.Added != 0 {
		t.Errorf("%v came back", report.Top)
	}
}

func TestACaseCoversAFailureOnlyWithItsCheck(t *testing.T) {
	scan := scanOf(graded(t, "trace", said("When do you open?", "I don't know.")))
	imported := ocena.Case{ID: "reply-1", Input: "When do you open?", Checks: onlyReply, Source: &ocena.Source{From: "langfuse", Ref: "trace"}}
	f, _ := project(t)
	report := must(f.AddFailures(t.Context(), scan, []ocena.Case{imported}))
	if report.Added != 1 || !strings.HasPrefix(report.Top[0].Source.Why[1], "reply-1 is of the same trace") {
		t.Errorf("%+v", report)
	}
	imported.MustNotInclude = []string{"sorry", "don't know"}
	f, _ = project(t)
	if report := must(f.AddFailures(t.Context(), scan, []ocena.Case{imported})); report.Added != 0 {
		t.Errorf("%+v", report)
	}
}
