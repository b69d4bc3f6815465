package check_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena"
	"ocena/internal/base/strict"
	"ocena/internal/engine/source"
	"ocena/internal/parts/check"
	"ocena/internal/testenv"
)

// tauPasses grades tau-bench's 200 recorded airline conversations.
func tauPasses(t *testing.T, cases string) (byCase map[string]int, total int) {
	answers, err := source.OpenAnswers(testenv.Shared(t, "tau-airline/answers.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	k, byCase := check.New(""), map[string]int{}
	err = strict.Lines(testenv.Shared(t, "tau-airline/"+cases), ocena.MaxCaseBytes, func(_ int, line []byte) error {
		c := new(ocena.Case)
		if err := json.Unmarshal(line, c); err != nil {
			return err
		}
		check.Validate(&c.Checks, func(key, message string) { t.Errorf("%s: %s: %s", c.ID, key, message) })
		byCase[c.ID] = 0
		for n := 1; n <= answers.Count(c.ID); n++ {
			trial, err := answers.Trial(t.Context(), c, n)
			if err != nil {
				return err
			}
			verdicts := k.Case(t.Context(), c, trial.Transcript, true)
			if slices.ContainsFunc(verdicts, func(v ocena.Verdict) bool { return v.Outcome == ocena.Error }) {
				t.Errorf("%s: %+v", c.ID, verdicts)
			}
			if len(verdicts) > 0 && !slices.ContainsFunc(verdicts, func(v ocena.Verdict) bool { return v.Outcome != ocena.Pass }) {
				byCase[c.ID]++
				total++
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return byCase, total
}

func TestTauToolCallsAgreeWithAnIndependentGrader(t *testing.T) {
	got, total := tauPasses(t, "cases-tools.jsonl")
	expected, err := os.ReadFile(testenv.Shared(t, "tau-airline/expected-tools.json"))
	if err != nil {
		t.Fatal(err)
	}
	var want map[string]int
	if err := json.Unmarshal(expected, &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" || total != 87 {
		t.Errorf("%d pass, want 87\n%s", total, diff)
	}
}

func TestTauRewardsAgreeWithTheBenchmark(t *testing.T) {
	if _, total := tauPasses(t, "cases-reward.jsonl"); total != 84 {
		t.Errorf("%d pass, want 84", total)
	}
}
