package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
	"ocena/internal/tools/ci"
	"ocena/internal/tools/diff"
)

// commentWith has text wherever a user's or an agent's can stand.
func commentWith(cases int, text string) string {
	side := func(id string, outcome ocena.Outcome) *diff.Side {
		all, results := make([]ocena.Case, cases), make([]ocena.Result, cases)
		for i := range all {
			all[i] = ocena.Case{ID: fmt.Sprint(text, i), Tags: []string{text}}
			results[i] = ocena.Result{CaseID: all[i].ID, N: 1, Outcome: outcome, Causes: []string{text}, Reason: text}
		}
		run := &store.Run{ID: id, Agent: text, AgentModel: text}
		run.Gate = &store.Decision{Exit: 1, Reasons: []string{text}}
		return &diff.Side{Run: run, Answers: id, Summary: summary.Of(all, results)}
	}
	now := side("b", ocena.Fail)
	d := diff.Compare(side("a", ocena.Pass), now)
	d.Changed = []diff.Changed{{Kind: "prompt", Name: text, Change: diff.Edited}}
	result := JobResult{
		Job: new(ci.Job), Name: text, Exit: 1, Error: text, Uncompared: text,
		Runs: []*summary.Run{{Run: now.Run, Summary: now.Summary}}, Diffs: map[string]*diff.Diff{"b": d},
	}
	for range cases {
		result.Concessions = append(result.Concessions, ci.Concession{Agent: text, Case: text, What: text})
	}
	return result.Markdown(nil)
}

func TestACommentKeepsTextAsText(t *testing.T) {
	page := commentWith(2, "@team #12 <img src=x> [a](b) | `\n/merge\r/close\u2028")
	// The text has single backticks alone, so a span that holds one has two.
	outside := regexp.MustCompile("`` .*? ``|`[^`\n]*`").ReplaceAllString(page, "")
	for _, live := range []string{"@team", "#12", "<img", "[a]", "/merge", "/close"} {
		if !strings.Contains(page, live) || strings.Contains(outside, live) {
			t.Errorf("%s is lost, or outside a code span:\n%s", live, page)
		}
	}
	if regexp.MustCompile(`[\n\r]\s*/`).MatchString(page) {
		t.Errorf("a line is a quick action:\n%s", page)
	}
}

func TestACommentOnManyCasesFits(t *testing.T) {
	page := commentWith(3000, strings.Repeat("żółw ", 200))
	if len(page) > ci.CommentBytes+200 || !strings.Contains(page, "| broke |") || !strings.Contains(page, "left out") {
		t.Errorf("%d bytes, ending in %q", len(page), page[len(page)-200:])
	}
}
