//go:build unix

package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"ocena"
	"ocena/internal/testenv/fakellm"
	"ocena/internal/testenv/pgtest"
)

// judged is a project whose judge notes what it is sent.
type judged struct {
	*team
	sentMu sync.Mutex
	sent   []string
}

// newJudged has one case. Its agent answers with that many bytes, which hardly compress.
func newJudged(t *testing.T, postgres bool, answerBytes int, caseFields string) *judged {
	j := &judged{team: newSolo(t)}
	if postgres {
		url := pgtest.URL(t)
		j.db = pgtest.Connect(t, url)
		j.env = append(j.env, "OCENA_DB="+url)
	}
	j.serveAgent(func(w http.ResponseWriter, _ *http.Request) {
		var answer strings.Builder
		for answer.Len() < answerBytes {
			answer.WriteString(strconv.FormatUint(rand.Uint64(), 36) + " ")
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"output": answer.String() + "\x00 żółć <b>"})
	})
	j.serveJudges(func(r fakellm.Request) fakellm.Reply {
		j.sentMu.Lock()
		defer j.sentMu.Unlock()
		j.sent = append(j.sent, r.System+r.Prompt())
		return fakellm.Pass()
	})
	j.write("evals/cases.jsonl", `{"id": "c", `+caseFields+`}`)
	j.start("run --judge strict").exits(0)
	return j
}

func (j *judged) storedBytes() int {
	const query = "SELECT sum(octet_length(body)) FROM transcripts"
	var sum sql.NullString
	if j.db == nil {
		sum.String = j.mustStored(query)
	} else {
		j.check(j.db.QueryRow(query).Scan(&sum))
	}
	bytes, err := strconv.Atoi(sum.String)
	j.check(err)
	return bytes
}

// wantShown requires that show gives exactly what the judge was sent.
func (j *judged) wantShown(run string, criteria int) {
	j.Helper()
	var shown struct {
		Cases []struct{ Trials []ocena.Trial }
	}
	j.check(json.Unmarshal([]byte(j.start("show "+run+" c --json").exits(0).text()), &shown))
	seen := map[string]bool{}
	verdicts := shown.Cases[0].Trials[0].Verdicts
	for _, v := range verdicts {
		exchange := v.Judgement.Exchange
		text := exchange.System + exchange.Prompt
		if seen[text] || !slices.Contains(j.sent, text) || !strings.Contains(text, v.Judgement.Rubric) {
			j.Errorf("%s shows a prompt for %s that the judge was not sent for it", run, v.Criterion)
		}
		seen[text] = true
	}
	if len(verdicts) != criteria {
		j.Errorf("%s shows %d verdicts, want %d", run, len(verdicts), criteria)
	}
}

func TestStorageGrowsInStepWithTheTranscript(t *testing.T) {
	t.Parallel()
	turns := func(n int) string {
		turn := `{"input": "go on", "rubric": "It helps."}`
		return `"rubric": "It is polite.", "turns": [` + strings.Join(slices.Repeat([]string{turn}, n), ",") + "]"
	}
	for _, postgres := range []bool{false, true} {
		t.Run(fmt.Sprint("postgres=", postgres), func(t *testing.T) {
			short, long := newJudged(t, postgres, 200, turns(10)), newJudged(t, postgres, 200, turns(100))
			if a, b := short.storedBytes(), long.storedBytes(); b > 15*a {
				t.Errorf("10 turns take %d bytes, and 100 take %d", a, b)
			}
			criteria := newJudged(t, postgres, 2500, `"input": "hi", "rubric": ["It helps.", "It is brief.", "It is polite."]`)
			if bytes := criteria.storedBytes(); bytes > 2*2500 {
				t.Errorf("three criteria on 2,500 bytes take %d", bytes)
			}
			for j, verdicts := range map[*judged]int{long: 101, criteria: 3} {
				j.wantShown("latest", verdicts)
				j.start("export -o run.jsonl").exits(0)
				j.wantShown("run.jsonl", verdicts)
			}
			if stored, exported := long.storedBytes(), len(long.read("run.jsonl")); exported > 5*stored {
				t.Errorf("%d stored bytes take %d in an export", stored, exported)
			}
			long.start("prune --older-than 0s --yes").exits(0, "1 transcript")
			if shown := long.start("show latest c --json").exits(0).text(); strings.Contains(shown, "exchange") {
				t.Error("pruning left an exchange")
			}
		})
	}
}
