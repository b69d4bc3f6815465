package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"

	"github.com/xuri/excelize/v2"
)

const datasetSettings = `datasets:
  rows: {file: %s, columns: {input: Question, expected: Answer, relevant: Articles, tags: Category}}
defaults:
  scores:
    intent:  {label: .output}
    found:   {retrieval: recall@5, min: 0.5}
    brevity: {jq: '1 - ([(.output | length) / 2000, 1] | min)'}
`

// datasets sets 100,000 rows with three scores against as many plain cases.
func datasets() (lines []line) {
	const rows = 100_000
	classifier := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"output": "refund", "retrieved": ["faq-3", "faq-1", "faq-8", "faq-20", "faq-5"]}`)
	}))
	defer classifier.Close()
	var text strings.Builder
	book := excelize.NewFile()
	for i := range rows + 1 {
		row := []string{question(i), "refund", fmt.Sprint("faq-1;faq-", 2+i%9), fmt.Sprint("Topic ", i%77)}
		if i == 0 {
			row = []string{"Question", "Answer", "Articles", "Category"}
		}
		text.WriteString(strings.Join(row, ",") + "\n")
		check(book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	contents := []string{text.String(), must(book.WriteToBuffer()).String()}

	plain := instant(rows, 3, mockAgent(false, takes(0)))
	for i, file := range []string{"rows.csv", "rows.xlsx"} {
		took := median(3, func() usage {
			p := emptyProject(rows)
			p.writeText(file, contents[i])
			p.writeText("evals/ocena.yaml", fmt.Sprintf(datasetSettings, file))
			p.env = append(p.env, "AGENT_URL="+classifier.URL)
			p.time("git", "init", "-q")
			p.commit()
			return p.pass(p.weigh)
		})
		lines = append(lines, line{
			"100,000 rows with three scores, from " + filepath.Ext(file), took.String(),
			"100,000 cases: " + plain.String(), fmt.Sprintf("%.1fx the time", took.over(plain)),
			"at most 1.5x, under 400 MiB", took.over(plain) <= 1.5 && took.mib < 400,
		})
	}
	return lines
}
