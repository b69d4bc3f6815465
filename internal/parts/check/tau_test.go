package check

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"ocena"
	"ocena/internal/base/strict"
	"ocena/internal/parts/agent"
	"ocena/internal/testenv"
)

// tauPasses grades tau-bench's 200 recorded airline conversations.
func tauPasses(t *testing.T, cases string) (byCase map[string]int, total int) {
	answers, err := agent.OpenAnswers(testenv.Shared(t, "tau-airline/answers.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	k, byCase := New(""), map[string]int{}
	err = strict.Lines(testenv.Shared(t, "tau-airline/"+cases), ocena.MaxCaseBytes, func(_ int, line []byte) error {
		c := parse[ocena.Case](t, string(line))
		Validate(&c.Checks, func(key, message string) { t.Errorf("%s: %s: %s", c.ID, key, message) })
		byCase[c.ID] = 0
		for n := 1; n <= answers.Count(c.ID); n++ {
			transcript, err := answers.Transcript(c.ID, n)
			if err != nil {
				return err
			}
			verdicts := k.Case(t.Context(), c, transcript, true)
			if slices.ContainsFunc(verdicts, func(v ocena.Verdict) bool { return v.Outcome == ocena.Error }) {
				t.Errorf("%s: %s", c.ID, sum(verdicts))
			}
			if sum(verdicts) == "pass" {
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
	if diff := cmp.Diff(*parse[map[string]int](t, string(expected)), got); diff != "" || total != 87 {
		t.Errorf("%d pass, want 87\n%s", total, diff)
	}
}

func TestTauRewardsAgreeWithTheBenchmark(t *testing.T) {
	if _, total := tauPasses(t, "cases-reward.jsonl"); total != 84 {
		t.Errorf("%d pass, want 84", total)
	}
}
