package grade

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"

	"ocena"
	"ocena/internal/base/strict"
	"ocena/internal/parts/judge"
	"ocena/internal/testenv"
)

// scored is the two judges' scores of one answer. 5 passes, and 8 is confident.
type scored struct{ cheap, strict int }

type scorer struct {
	score func(answer int) int
	calls atomic.Int64
}

func (s *scorer) Grade(_ context.Context, q judge.Question) (ocena.Verdict, error) {
	s.calls.Add(1)
	answer, _ := strconv.Atoi(q.Transcript.Output())
	v := ocena.Verdict{Outcome: ocena.Fail, GradedBy: "model", Judgement: &ocena.Judgement{Confident: s.score(answer) >= 8}}
	if s.score(answer) >= 5 {
		v.Outcome = ocena.Pass
	}
	return v, nil
}

// replay gives the ladder's agreement with the strict judge alone, and its
// strict calls for each answer. The salt changes the audit's sample.
func replay(t *testing.T, answers []scored, salt int, audited bool) (agreement, calls float64) {
	strict := &scorer{score: func(i int) int { return answers[i].strict }}
	g := &Grader{Cheap: &scorer{score: func(i int) int { return answers[i].cheap }}, Strict: strict}
	audit, trials, cases := new(Audit), make([]*ocena.Trial, len(answers)), make([]ocena.Case, len(answers))
	for i := range cases {
		cases[i] = *rubric(fmt.Sprint("criterion ", salt))
		cases[i].ID = strconv.Itoa(i)
	}
	if audited {
		g.Sample = DrawSample(cases, nil, strconv.Itoa(salt))
	}
	observe := func(trial *ocena.Trial, err error) {
		if audit.Observe(trial); err != nil {
			t.Fatal(err)
		}
	}
	for i := range trials {
		trials[i] = answered(strconv.Itoa(i))
		trials[i].CaseID, trials[i].N = cases[i].ID, 1
		observe(trials[i], g.Climb(t.Context(), &cases[i], trials[i]))
	}
	for picks := audit.Next(false); audited && len(picks) > 0; picks = audit.Next(false) {
		for _, pick := range picks {
			i, _ := strconv.Atoi(pick.CaseID)
			observe(trials[i], g.Audit(t.Context(), &cases[i], trials[i], pick.Criteria))
		}
	}
	for i, trial := range trials {
		if (trial.Outcome == ocena.Pass) == (answers[i].strict >= 5) {
			agreement++
		}
	}
	return agreement / float64(len(answers)), float64(strict.calls.Load()) / float64(len(answers))
}

func meanReplay(t *testing.T, runs, size int, draw func(*rand.Rand) scored) (agreement, calls float64) {
	random := rand.New(rand.NewPCG(1, uint64(size)))
	for run := range runs {
		answers := make([]scored, size)
		for i := range answers {
			answers[i] = draw(random)
		}
		a, c := replay(t, answers, run, true)
		agreement, calls = agreement+a/float64(runs), calls+c/float64(runs)
	}
	t.Logf("%d runs of %d answers: agreement %.1f%%, %.2f strict calls an answer", runs, size, 100*agreement, calls)
	return agreement, calls
}

func TestAuditCatchesLLMBarsCheapJudge(t *testing.T) {
	scores := map[string][]int{}
	err := strict.Lines(testenv.Shared(t, "judges/llmbar.jsonl"), 1<<10, func(_ int, data []byte) error {
		var row map[string]any
		err := json.Unmarshal(data, &row)
		for _, key := range []string{"score_1", "score_2"} {
			score, _ := strconv.Atoi(fmt.Sprint(row[key])) // two are blank, and fail
			scores[row["judge"].(string)] = append(scores[row["judge"].(string)], score)
		}
		return err
	})
	var answers []scored
	for i, score := range scores["ChatGPT/Rating"] {
		answers = append(answers, scored{score, scores["GPT-4/Rating"][i]})
	}
	if err != nil || len(answers) != 838 {
		t.Fatal(len(answers), err)
	}
	plain, _ := replay(t, answers, 0, false)
	audited, calls := replay(t, answers, 0, true)
	t.Logf("all 838 answers: agreement %.1f%% plain and %.1f%% audited, %.2f strict calls an answer", 100*plain, 100*audited, calls)
	if fmt.Sprintf("%.3f", plain) != "0.765" || audited < 0.97 {
		t.Error("want 76.5% plain and at least 97% audited")
	}
	if small, _ := meanReplay(t, 200, 60, func(r *rand.Rand) scored { return answers[r.IntN(len(answers))] }); small < 0.97 {
		t.Error("want at least 97% at 60 answers")
	}
}

func TestAuditOfAGoodCheapJudgeIsCheap(t *testing.T) {
	good := func(r *rand.Rand) scored {
		switch x := r.Float64(); {
		case x < 0.10:
			return scored{0, 0}
		case x < 0.15:
			return scored{6, 9} // a doubt
		case x < 0.17:
			return scored{9, 0} // a false pass
		}
		return scored{9, 9}
	}
	for _, want := range []struct {
		runs, size int
		calls      float64
	}{{200, 60, 0.4}, {20, 1000, 0.3}} {
		if agreement, calls := meanReplay(t, want.runs, want.size, good); agreement < 0.97 || calls > want.calls {
			t.Errorf("want at least 97%% and at most %g calls at %d answers", want.calls, want.size)
		}
	}
}
