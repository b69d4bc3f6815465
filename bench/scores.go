package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

const scoredSettings = `datasets:
  refunds: {file: refunds.csv, columns: {input: Question, expected: Intent, relevant: Articles, tags: Region}}
defaults:
  scores:
    intent:  {label: .output}
    found:   {retrieval: recall@5, min: 0.5}
    brevity: {jq: '1 - ([(.output | length) / 2000, 1] | min)'}
`

// scoredProject has its cases in a sheet, with three scores in place of three checks.
func scoredProject(rows int, agentURL string) *project {
	var sheet strings.Builder
	sheet.WriteString("Question,Intent,Articles,Region\n")
	for i := range rows {
		fmt.Fprintf(&sheet, "%s,refund,faq-1;faq-%d,region-%d\n", question(i), 2+i%9, i%20)
	}
	p := emptyProject(rows)
	p.writeText("refunds.csv", sheet.String())
	p.writeText("evals/ocena.yaml", scoredSettings)
	p.env = append(p.env, "AGENT_URL="+agentURL)
	p.time("git", "init", "-q")
	p.commit()
	return p
}

func scored() []line {
	const rows = 100_000
	classifier := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"output": "refund", "retrieved": ["faq-3", "faq-1", "faq-8", "faq-20", "faq-5"]}`)
	}))
	defer classifier.Close()
	checked := instant(rows, 3, mockAgent(false, takes(0)))
	ours := median(3, func() usage {
		p := scoredProject(rows, classifier.URL)
		return p.pass(p.weigh)
	})
	return []line{{
		"100,000 rows with three scores", ours.String(), "100,000 cases: " + checked.String(),
		fmt.Sprintf("%.1fx the time", ours.over(checked)),
		"at most 1.5x, under 400 MiB", ours.over(checked) <= 1.5 && ours.mib < 400,
	}}
}
