package report

import (
	"strings"
	"testing"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
	"ocena/internal/tools/diff"
)

func markdownOf(cases int, reason, hunks string) string {
	side := func(id string, outcome ocena.Outcome) *diff.Side {
		all, results := make([]ocena.Case, cases), make([]ocena.Result, cases)
		for i := range all {
			all[i].ID = "case-" + letter(i)
			results[i] = ocena.Result{CaseID: all[i].ID, N: 1, Outcome: outcome, Causes: []string{"rubric:1"}, Reason: reason}
		}
		return &diff.Side{Run: &store.Run{ID: id}, Answers: id, Summary: summary.Of(all, results)}
	}
	d := diff.Compare(side("a", ocena.Pass), side("b", ocena.Fail))
	for range cases {
		d.Changed = append(d.Changed, diff.Changed{Kind: "prompt", Name: "p.md", Change: diff.Edited, Diff: hunks})
	}
	var out strings.Builder
	(&Printer{Out: &out}).DiffMarkdown(d, nil)
	return out.String()
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	page := markdownOf(1, "a | b `c` <img src=x>\n@team", " ```\n+# heading")
	for _, want := range []string{"| `` rubric:1: a \\| b `c` <img src=x> @team `` |\n", "\n````diff\n ```\n+# heading\n````\n"} {
		if !strings.Contains(page, want) {
			t.Errorf("%q is not in:\n%s", want, page)
		}
	}
}

func TestMarkdownFitsAJobSummary(t *testing.T) {
	page := markdownOf(3000, strings.Repeat("long ", 200), strings.Repeat("+line\n", 100))
	if len(page) >= 1<<20 || !strings.Contains(page, "more rows are left out") || !strings.Contains(page, "The rest is left out") || strings.Count(page, "\n```")%2 != 0 {
		t.Errorf("%d bytes, ending in %q", len(page), page[len(page)-200:])
	}
}
