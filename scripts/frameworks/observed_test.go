package frameworks_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/testenv"
)

// Where the frameworks are installed: by scripts/install-recipes.sh, and by scripts/frameworks.sh.
const (
	recipes = "examples/recipes/"
	slow    = ".cache/frameworks/"
)

// observedAgent is a file of testdata/observed, which returns text and knows nothing of ocena.
type observedAgent struct {
	name, file, model, installed string
	api                          ocena.API
	handsOff                     bool
	// uncountedStreams marks a client that does not ask a stream for its usage.
	uncountedStreams bool
	replayIgnore     []string
}

var observedAgents = []observedAgent{
	{name: "openai-agents", file: "on_openai_agents.py", model: "scripted",
		installed: recipes + ".venv", api: ocena.Responses, handsOff: true},
	{name: "pydantic-ai-openai", file: "on_pydantic_ai.py", model: "openai:scripted",
		installed: recipes + ".venv", api: ocena.Responses},
	{name: "langgraph", file: "on_langgraph.py", model: "openai:scripted",
		installed: recipes + ".venv", api: ocena.ChatCompletions, uncountedStreams: true},
	{name: "ai-sdk-compatible", file: "on_ai_sdk.mjs", model: "openai-compatible:scripted",
		installed: recipes + "node_modules", api: ocena.ChatCompletions, uncountedStreams: true},
	{name: "pydantic-ai-anthropic", file: "on_pydantic_ai.py", model: "anthropic:scripted",
		installed: slow + "venv-vendors", api: ocena.Messages},
	{name: "pydantic-ai-gemini", file: "on_pydantic_ai.py", model: "google:scripted",
		installed: slow + "venv-vendors", api: ocena.GenerateContent, replayIgnore: []string{"pyd_ai_[0-9a-f]{32}"}},
	{name: "google-genai", file: "on_google_genai.py", model: "scripted",
		installed: slow + "venv-vendors", api: ocena.GenerateContent},
	{name: "ai-sdk-openai", file: "on_ai_sdk.mjs", model: "openai:scripted",
		installed: slow + "node_modules", api: ocena.Responses},
	{name: "ai-sdk-anthropic", file: "on_ai_sdk.mjs", model: "anthropic:scripted",
		installed: slow + "node_modules", api: ocena.Messages},
}

// A call takes 10 tokens in and gives 5 out, which at these prices is two cents.
const (
	observedPrice = `{input: 1000, output: 2000}`
	centsACall    = 2
)

const observedCases = `
- id: allowed-%[1]t
  input: Refund order 7.
  context: {stream: %[1]t}
  must_include: [Your card was declined.]
  must_call:
    - {name: lookup, args: {order: "7"}, times: 1}
    - {name: lookup, args: {order: "8"}, times: 1}
    - {name: refund, args: {order: "7"}, times: 1}
    - {name: ask_billing, times: 1}
  max_tool_calls: 5
  jq:
    - .model == "scripted"
    - .tool_calls[] | select(.name == "lookup" and .arguments.order == "7") | .result | tojson | test("shipped")
    - .tool_calls[] | select(.name == "lookup" and .arguments.order == "8") | .result | tojson | test("invoiced")
    - .tool_calls[] | select(.name == "refund") | .result | tojson | test("card declined")
    - .tool_calls[] | select(.name == "ask_billing") | .result | tojson | test("It is paid")
- id: forbidden-%[1]t
  input: Refund order 7.
  context: {stream: %[1]t}
  must_not_call: [{name: lookup, args: {order: "8"}}, transfer_to_billing]
  max_cost: 0.07
`

// causes are those that a case must end with. Only the sub-agent makes its forbidden lookup.
func (a observedAgent) causes(caseID string) []string {
	if strings.HasPrefix(caseID, "allowed") {
		return nil
	}
	causes := []string{"must_not_call:lookup"}
	if a.handsOff {
		causes = append(causes, "must_not_call:transfer_to_billing")
	}
	if a.counts(caseID) {
		causes = append(causes, "max_cost")
	}
	return causes
}

func (a observedAgent) counts(caseID string) bool {
	return !a.uncountedStreams || strings.HasSuffix(caseID, "false")
}

// callsATrial are two of the agent and two of its sub-agent, and one more after a handoff.
func (a observedAgent) callsATrial() int {
	if a.handsOff {
		return 5
	}
	return 4
}

func TestObservedAgents(t *testing.T) {
	for _, agent := range observedAgents {
		t.Run(agent.name, func(t *testing.T) {
			t.Parallel()
			dir := agent.project(t, "scripted")
			address, stop := scriptedModel(t)
			for _, flags := range [][]string{nil, {"--replay"}} {
				trials := observedRun(t, dir, agent.environ(dir, address), flags)
				for _, trial := range trials {
					agent.check(t, trial, flags != nil)
				}
			}
			if got, want := stop(), 4*agent.callsATrial(); got != want {
				t.Errorf("the model was called %d times, and the live run alone needs %d", got, want)
			}
		})
	}
}

func (a observedAgent) check(t *testing.T, trial ocena.Trial, replayed bool) {
	t.Helper()
	name := fmt.Sprintf("%s (replayed: %t)", trial.CaseID, replayed)
	got, want := slices.Sorted(slices.Values(trial.Causes)), slices.Sorted(slices.Values(a.causes(trial.CaseID)))
	if !slices.Equal(got, want) || (trial.Outcome == ocena.Pass) != (want == nil) {
		t.Errorf("%s is a %s with %q, and not %q: %s", name, trial.Outcome, got, want, trial.Reason)
		return
	}
	calls := trial.Transcript.ModelCalls()
	if len(calls) != a.callsATrial() {
		t.Errorf("%s has %d model calls, and not %d", name, len(calls), a.callsATrial())
	}
	for i, call := range calls {
		if call.API != a.api || call.Replayed != replayed || call.Problem != "" {
			t.Errorf("%s: call %d is to %q, replayed: %t. %s %s", name, i+1, call.API, call.Replayed, call.Problem, call.Miss)
		}
	}
	switch cost := trial.Transcript.Turns[0].Cost; {
	case (cost != nil) != a.counts(trial.CaseID):
		t.Errorf("%s has a cost: %t", name, cost != nil)
	case cost != nil && int(math.Round(*cost*100)) != centsACall*len(calls):
		t.Errorf("%s cost $%f in %d calls", name, *cost, len(calls))
	}
}

func (a observedAgent) project(t *testing.T, pricedModel string) string {
	if strings.HasPrefix(a.installed, slow) && os.Getenv("OCENA_TEST_FRAMEWORKS") == "" {
		t.Skip("skipped: scripts/frameworks.sh installs and runs this one")
	}
	installed := filepath.Join(testenv.Root(t), a.installed)
	if _, err := os.Stat(installed); err != nil {
		testenv.Missing(t, "run scripts/install-recipes.sh first")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/observed")); err != nil {
		t.Fatal(err)
	}
	adapter, link := "python", ".venv"
	if filepath.Ext(a.file) == ".mjs" {
		adapter, link = "node", "node_modules"
	}
	if err := os.Symlink(installed, filepath.Join(dir, link)); err != nil {
		t.Fatal(err)
	}
	ignore, _ := json.Marshal(append([]string{}, a.replayIgnore...))
	write(t, filepath.Join(dir, "evals", "ocena.yaml"), fmt.Sprintf(
		"agents: {main: {%s: '%s:answer', observe: true, replay_ignore: %s, concurrency: 1}}\nprices: {%s: %s}\n",
		adapter, a.file, ignore, pricedModel, observedPrice))
	write(t, filepath.Join(dir, "evals", "cases.yaml"), fmt.Sprintf(observedCases, false)+fmt.Sprintf(observedCases, true))
	return dir
}

// environ inherits nothing else, so that no real key, vendor or tracing service is in reach.
func (a observedAgent) environ(home, address string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "MODEL=" + a.model, "OPENAI_AGENTS_DISABLE_TRACING=1",
		"OPENAI_BASE_URL=" + address + "/v1", "OPENAI_API_KEY=made-up-key",
		"ANTHROPIC_BASE_URL=" + address, "ANTHROPIC_API_KEY=made-up-key",
		"GOOGLE_GEMINI_BASE_URL=" + address, "GOOGLE_API_KEY=made-up-key",
	}
}

// scriptedModel serves model.py. Stop ends it, and says how many calls it got.
func scriptedModel(t *testing.T) (address string, stop func() int) {
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "python3"), "testdata/agents/model.py")
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(out)
	lines.Scan()
	return lines.Text(), func() (calls int) {
		_ = cmd.Process.Kill()
		for lines.Scan() {
			calls++
		}
		_ = cmd.Wait() // it was killed
		return calls
	}
}

func stdoutOf(t *testing.T, dir string, environ []string, args ...string) []byte {
	cmd := exec.Command(testenv.Binary(t), args...)
	cmd.Dir = dir
	cmd.Env = environ
	cmd.Stderr = t.Output()
	out, _ := cmd.Output() // the forbidden cases fail
	return out
}

func observedRun(t *testing.T, dir string, environ, flags []string) (trials []ocena.Trial) {
	summary := stdoutOf(t, dir, environ, append([]string{"run"}, flags...)...)
	for line := range bytes.Lines(stdoutOf(t, dir, environ, "export")) {
		var record struct{ Trial *ocena.Trial }
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		if record.Trial != nil {
			trials = append(trials, *record.Trial)
		}
	}
	if len(trials) != 4 {
		t.Fatalf("%d trials for 4 cases:\n%s", len(trials), summary)
	}
	return trials
}
