package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/xuri/excelize/v2"
)

const datasetSettings = `datasets:
  rows: {file: %s, columns: {input: Question, expected: Answer, tags: Category}}
defaults:
  scores:
    intent: {label: '"refund"'}
    brevity: {jq: '1 - ([(.output | length) / 2000, 1] | min)'}
    order: {jq: 'if .output | contains("order") then 1 else 0 end'}
`

// datasets sets 100,000 rows with three scores against as many plain cases.
func datasets() (lines []line) {
	const rows = 100_000
	agent := mockAgent(false, takes(0))
	var text strings.Builder
	book := excelize.NewFile()
	for i := range rows + 1 {
		row := []string{question(i), "refund", fmt.Sprint("Topic ", i%77)}
		if i == 0 {
			row = []string{"Question", "Answer", "Category"}
		}
		text.WriteString(strings.Join(row, ",") + "\n")
		check(book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	contents := []string{text.String(), must(book.WriteToBuffer()).String()}

	plain := instant(rows, 3, agent)
	for i, file := range []string{"rows.csv", "rows.xlsx"} {
		took := median(3, func() usage {
			p := newProject(0, agent, "")
			p.cases = rows
			p.writeText(file, contents[i])
			p.writeText("evals/ocena.yaml", fmt.Sprintf(datasetSettings, file))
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
