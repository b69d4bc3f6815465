package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ocena/internal/base/strict"
	"ocena/internal/testenv"
	"ocena/internal/testenv/fakellm"
)

func init() { commands["devai"], commands["llmbar"] = devai, llmbar }

// answerMark is the text of a replayed answer: its row, and which of a pair it is.
var answerMark = regexp.MustCompile(`answer (\d+)/(\d)`)

// replaying serves $MODELS_URL from the rows of a public data file. The script
// is given the row and side of the first answer in each prompt.
func replaying[Row any](ts *testscript.TestScript, name string, script func(r fakellm.Request, rows []Row, row, side int) fakellm.Reply) (rows []Row) {
	t := ts.Value("t").(*testing.T)
	ts.Check(strict.Lines(testenv.Shared(t, name), 1<<20, func(_ int, data []byte) error {
		rows = append(rows, *new(Row))
		return json.Unmarshal(data, &rows[len(rows)-1])
	}))
	serversOf(ts).models = fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		mark := answerMark.FindStringSubmatch(r.Prompt())
		row, _ := strconv.Atoi(mark[1])
		side, _ := strconv.Atoi(mark[2])
		return script(r, rows, row, side)
	})
	ts.Setenv("MODELS_URL", serversOf(ts).models.URL)
	return rows
}

func writeLines(ts *testscript.TestScript, path string, n int, line func(i int) map[string]any) {
	var text strings.Builder
	for i := range n {
		ts.Check(json.NewEncoder(&text).Encode(line(i)))
	}
	ts.Check(os.WriteFile(ts.MkAbs(path), []byte(text.String()), 0o666))
}

var verdictWord = map[bool]string{true: "pass", false: "fail"}

// devai writes DevAI's human verdicts as labels, and serves its judge's.
func devai(ts *testscript.TestScript, _ bool, _ []string) {
	type verdicts struct {
		Criteria     string
		Human, Judge bool
	}
	rows := replaying(ts, "judges/devai.jsonl", func(_ fakellm.Request, rows []verdicts, row, _ int) fakellm.Reply {
		return fakellm.Verdict(verdictWord[rows[row].Judge], "high", "as recorded")
	})
	writeLines(ts, "evals/labels.jsonl", len(rows), func(i int) map[string]any {
		return map[string]any{"id": i, "input": "task", "output": fmt.Sprintf("answer %d/1", i), "rubric": rows[i].Criteria, "verdict": verdictWord[rows[i].Human]}
	})
}

// llmbar writes LLMBar's pairs as cases, with their answers in 1.jsonl, 2.jsonl
// and both.jsonl, and serves the models ChatGPT and GPT-4.
func llmbar(ts *testscript.TestScript, _ bool, _ []string) {
	const pairs = 419
	byJudge := map[string][]map[string]any{}
	rows := replaying(ts, "judges/llmbar.jsonl", func(r fakellm.Request, _ []map[string]any, row, side int) fakellm.Reply {
		if strings.HasPrefix(r.System, "You compare") {
			winner := byJudge[r.Model+"/Vanilla"][row][[]string{"winner", "winner_swapped"}[side-1]]
			return fakellm.Verdict(map[bool]string{true: "first", false: "second"}[winner == strconv.Itoa(side)], "high", "as recorded")
		}
		score, _ := strconv.Atoi(byJudge[r.Model+"/Rating"][row][fmt.Sprint("score_", side)].(string)) // two are blank, and fail
		return fakellm.Verdict(verdictWord[score >= 5], map[bool]string{true: "high", false: "low"}[score >= 8], "as recorded")
	})
	for _, row := range rows {
		byJudge[row["judge"].(string)] = append(byJudge[row["judge"].(string)], row)
	}
	writeLines(ts, "evals/cases.jsonl", pairs, func(i int) map[string]any {
		return map[string]any{"id": fmt.Sprint("c", i), "input": "task", "rubric": "It follows the instruction."}
	})
	answer := func(i int) map[string]any {
		return map[string]any{"id": fmt.Sprint("c", i%pairs), "output": fmt.Sprintf("answer %d/%d", i%pairs, 1+i/pairs)}
	}
	writeLines(ts, "1.jsonl", pairs, answer)
	writeLines(ts, "2.jsonl", pairs, func(i int) map[string]any { return answer(pairs + i) })
	writeLines(ts, "both.jsonl", 2*pairs, answer)
}
