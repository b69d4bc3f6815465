package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"ocena"
	"ocena/internal/engine/review"
	"ocena/internal/parts/casefile"
	"ocena/internal/parts/store"
)

func (p *fixture) bench(b *testing.B, name, target string) {
	b.Run(name, func(b *testing.B) {
		p.get(target) // the templates are parsed once
		b.ReportAllocs()
		for b.Loop() {
			if w := p.do(http.MethodGet, target, nil); w.Code != http.StatusOK {
				b.Fatalf("status %d", w.Code)
			}
		}
	})
}

// BenchmarkMillionTrials asks for every page, from opening the database to the last byte.
func BenchmarkMillionTrials(b *testing.B) {
	for _, size := range []int{60, 1000} {
		b.Run(fmt.Sprint(size, "-cases"), func(b *testing.B) {
			p := millionTrials(b, size)
			for _, page := range [][2]string{{"trend", "/"}, {"runs", "/runs"}, {"run", "/run"}, {"trial", "/trial?case=case-0000"},
				{"diff", "/diff"}, {"transcripts", "/diff?case=case-0000"}, {"review", "/review"}, {"judge", "/judge"},
				{"suite", "/suite"}, {"drafts", "/drafts"}, {"draft", draftURL}} {
				p.bench(b, page[0], page[1])
			}
		})
	}
}

// millionTrials stores two runs, and copies the first until there are enough.
func millionTrials(b *testing.B, size int) *fixture {
	p := newProject(b, "")
	p.measure()
	cases := numberedCases(size)
	for i := range cases {
		cases[i].Rubric = []string{"The reply states the amount."}
	}
	p.write("evals/cases.jsonl", "")
	p.check(casefile.Append(p.Path("cases.jsonl"), cases...))
	for shift := range 2 {
		run := &store.Run{StartedAt: time.Now().Add(time.Duration(shift) * time.Hour), Detail: store.Detail{Fingerprint: p.latest().Fingerprint}}
		p.store(run, cases, size, func(i int) *ocena.Trial {
			outcome := map[bool]ocena.Outcome{true: ocena.Fail, false: ocena.Pass}[(i+shift)%10 == 0]
			trial := answered(cases[i].ID, outcome, fmt.Sprint("The answer is ", i))
			trial.GradedBy = "large"
			trial.Verdicts = []ocena.Verdict{{Criterion: "rubric:1", Layer: ocena.LayerJudge, Outcome: outcome, GradedBy: "large", Reason: "As it should be.",
				Judgement: &ocena.Judgement{Rubric: cases[i].Rubric[0], Rung: ocena.Strict, Confident: true, Calls: 1}}}
			return trial
		})
	}
	_, err := review.Start(b.Context(), p.Project, review.Options{New: true})
	p.check(err)
	p.sql(fmt.Sprintf(`
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO runs (id, started_at, finished_at, kind, agent, agent_model, git_sha, gate_exit, detail)
		SELECT 'copy-' || i, strftime('%%Y-%%m-%%dT%%H:%%M:%%f000Z', started_at, (-10 * i) || ' minutes'), finished_at, kind, agent, agent_model,
			hex(randomblob(20)), gate_exit, detail FROM n, runs WHERE seq = 3;
		CREATE TEMP TABLE t AS SELECT * FROM trial_rows WHERE run = 3;
		INSERT INTO trial_rows (run, case_id, trial, outcome, graded_by, causes, reason, latency_ns)
		SELECT seq, case_id, trial, outcome, graded_by, causes, reason, latency_ns FROM runs CROSS JOIN t WHERE seq > 4;
		INSERT INTO verdict_rows SELECT seq, case_id, trial, position, criterion, turn, layer, outcome, cause, reason, graded_by, found, judgement
		FROM runs CROSS JOIN verdict_rows WHERE seq > 4 AND run = 3;
		INSERT INTO transcripts (run, case_id, trial, body) SELECT seq, case_id, trial, body FROM runs CROSS JOIN transcripts WHERE seq > 4 AND run = 3;`,
		1_000_000/size+1))
	p.check(p.Close())
	return p
}

// BenchmarkLargeAnswers opens a run of 300 answers of 3 MB. Its bytes for each
// operation show that the lists load none of them.
func BenchmarkLargeAnswers(b *testing.B) {
	p := emptyProject(b, "")
	cases, output := numberedCases(300), strings.Repeat("All is well. ", 3<<20/13)+"SORRY"
	p.store(&store.Run{}, cases, len(cases), func(i int) *ocena.Trial { return answered(cases[i].ID, ocena.Fail, output) })
	p.check(p.Close())
	p.bench(b, "trend", "/")
	p.bench(b, "run", "/run")
	p.bench(b, "trial", "/trial?case=case-0000")
}
