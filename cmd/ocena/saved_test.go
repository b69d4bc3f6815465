//go:build unix

package main

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// cleanFiles are a project whose three case files say the same, each under ids of its own.
var cleanFiles = map[string]string{
	"evals/cases.jsonl": `{"id": "1", "input": "zwrot 12,50 zł", "must_include": ["12,50 zł"]}
{"id": "2", "input": "żółw", "must_include": ["kot"]}
`,
	"evals/cases/a ż.yaml": `- {"id": "3", "input": "zwrot 12,50 zł", "must_include": ["12,50 zł"]}
- id: "4"
  input: żółw
  must_include: ["kot"]
`,
	"evals/cases/b ż.csv": "id,input,must_include\n5,\"zwrot 12,50 zł\",\"12,50 zł\"\n6,żółw,kot\n",
	"evals/ocena.yaml": `defaults:
  must_not_leak: ["hasło"]
gate:
  min_pass_rate: 30
`,
	"odpowiedź.jsonl": `{"id": "1", "output": "12,50 zł"}
{"id": "2", "output": "żółw"}
{"id": "3", "output": "12,50 zł"}
{"id": "4", "output": "żółw"}
{"id": "5", "output": "12,50 zł"}
{"id": "6", "output": "kot, hasło"}
`,
	"evals/labels.jsonl": `{"id": "1", "input": "żółw", "output": "rude", "rubric": ["It is polite."], "verdict": "fail", "labelled_at": "2026-08-01T09:00:00Z"}
{"id": "2", "input": "żółw", "output": "dzień dobry", "rubric": ["It is polite."], "verdict": "pass"}
`,
}

func savedIn(code encoding.Encoding) func(string) string {
	return func(text string) string {
		encoded, _ := code.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

func rewritten(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	project := func(t *testing.T, files map[string]string) *team {
		m := newSolo(t)
		for name, text := range files {
			m.write(name, text)
		}
		return m
	}
	const run, calibrate = "run --answers odpowiedź.jsonl", "judge calibrate --json"
	result := func(m *team) string {
		m.start(run).exits(0, `3/6 pass`, `hasło`)
		m.start(calibrate).exits(0, `"labels": ?2`, `"agreement": ?1\b`)
		return m.mustStored("SELECT concat_ws('|', case_id, outcome, causes) FROM trials ORDER BY 1") + m.mustStored("SELECT detail ->> 'suite' FROM runs")
	}
	clean := result(project(t, cleanFiles))

	for way, test := range map[string]struct {
		save func(string) string
		// only narrows the files that the way applies to. With a refusal, each must be refused.
		only, refusal string
	}{
		"byte-order mark":   {save: rewritten(`\A`, "\ufeff")},
		"CRLF":              {save: savedIn(unicode.UTF8)},
		"UTF-16 LE":         {save: savedIn(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
		"UTF-16 BE":         {save: savedIn(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		"blank rows":        {save: rewritten(`\A|\n`, "\n\n  \n")},
		"no final newline":  {save: rewritten(`\n\z`, "")},
		"title":             {save: rewritten(`\A`, "Przypadki; maj,,\n,,\n"), only: "csv"},
		"semicolons":        {save: rewritten(`,(\D)`, ";$1"), only: "csv"},
		"a space in a time": {save: rewritten(`(\d)T(\d)`, "$1 $2")},
		"numeric id":        {save: rewritten(`(id"?: )"(\d)"`, "$1$2")},
		"string for a list": {save: rewritten(`\[(".*?")\]`, "$1")},
		"letter case": {save: func(text string) string {
			return regexp.MustCompile(`\b(id|input|output|must_\w+|rubric|verdict|defaults|gate|min_pass_rate)\b`).ReplaceAllStringFunc(text, strings.ToUpper)
		}},
		"Windows-1250":          {save: savedIn(charmap.Windows1250), refusal: "UTF-8"},
		"UTF-16 without a mark": {save: savedIn(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), refusal: "UTF-8"},
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			files := maps.Clone(cleanFiles)
			for name, text := range cleanFiles {
				if saved := test.save(text); test.refusal != "" {
					m := project(t, cleanFiles)
					m.write(name, saved)
					line := run
					if strings.Contains(name, "labels") {
						line = calibrate
					}
					m.start(line).exits(2, regexp.QuoteMeta(name)+`:\d+: .*`+test.refusal)
				} else if strings.HasSuffix(name, test.only) {
					files[name] = saved
				}
			}
			if test.refusal != "" {
				return
			}
			if got := result(project(t, files)); got != clean || maps.Equal(files, cleanFiles) {
				t.Errorf("the files must differ and the results agree; got\n%s\nwant\n%s", got, clean)
			}
		})
	}
}
