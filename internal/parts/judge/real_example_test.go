package judge_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ocena/internal/testenv"
)

func TestRealModelGradesTheExample(t *testing.T) {
	m, root, dir := realModel(t), testenv.Root(t), t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", dir, "./examples/refunds")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	example := filepath.Join(root, "examples", "refunds")
	settings, _ := json.Marshal(map[string]any{ // JSON is YAML too
		"agents": map[string]any{"main": map[string]any{
			"command": []string{filepath.Join(dir, "refunds"), "-policy", filepath.Join(example, "policy.yaml")},
		}},
		"judges": map[string]any{"strict": m},
	})
	if err := os.CopyFS(filepath.Join(dir, "evals"), os.DirFS(filepath.Join(example, "evals"))); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "evals", "ocena.yaml"), settings, 0o644); err != nil {
		t.Fatal(err)
	}

	run := exec.CommandContext(t.Context(), testenv.Binary(t), "-C", dir, "run", "--set", "judged", "--no-cache", "--db", filepath.Join(dir, "real.db"), "--json")
	var stderr strings.Builder
	run.Stderr, run.Env = &stderr, testenv.Environ()
	out, _ := run.Output()
	var report struct {
		Summary struct{ Trials, Passed, Failed, Errors int }
		Cases   []struct {
			ID     string
			Trials []struct {
				Outcome, Reason string
				GradedBy        string `json:"graded_by"`
			}
		}
	}
	// Whether the gate holds is up to a poor judge, but it must be decided.
	if err := json.Unmarshal(out, &report); err != nil || run.ProcessState.ExitCode() > 1 {
		t.Fatalf("%v, %v:\n%s%s", run.ProcessState, err, out, &stderr)
	}
	t.Logf("%v with %+v", run.ProcessState, report.Summary)
	for _, c := range report.Cases {
		if trial := c.Trials[0]; !strings.HasPrefix(trial.GradedBy, m.Model) {
			t.Errorf("%s was not graded by the model: %+v", c.ID, trial)
		}
	}
	if len(report.Cases) < 3 {
		t.Errorf("only %d cases ran", len(report.Cases))
	}
}
