package frameworks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ocena"
)

const realCase = `
- id: %[1]s-%[2]t
  input: What is the capital of France?
  context: {api: %[1]s, stream: %[2]t}
  must_not_call: [lookup]
  jq:
    - .model == %[3]q
    - .usage.total_tokens > 0 and .usage.total_tokens == (.output | split(" ")[0] | tonumber)
    - .cost > 0
`

func TestRealModelObserved(t *testing.T) {
	address, model := os.Getenv("OCENA_REAL_MODEL_URL"), os.Getenv("OCENA_REAL_MODEL")
	if address == "" {
		t.Skip("skipped: OCENA_REAL_MODEL_URL is not set; scripts/real-model.sh starts a server and sets it")
	}
	agent := observedAgent{file: "on_real_model.py", model: model, installed: recipes + ".venv"}
	var cases strings.Builder
	for _, api := range []string{"openai-chat", "openai-responses"} {
		fmt.Fprintf(&cases, realCase, api, false, model)
		fmt.Fprintf(&cases, realCase, api, true, model)
	}
	dir := agent.project(t, model)
	write(t, filepath.Join(dir, "evals", "cases.yaml"), cases.String())
	environ := agent.environ(dir, strings.TrimSuffix(address, "/v1"))

	said := map[string]string{}
	for _, flags := range [][]string{nil, {"--replay"}} {
		for _, trial := range observedRun(t, dir, environ, flags) {
			if trial.Outcome != ocena.Pass {
				t.Fatalf("%s %v: %s", trial.CaseID, flags, trial.Reason)
			}
			reply := trial.Transcript.Turns[0].Reply
			t.Logf("%s %v: %q", trial.CaseID, flags, reply.Output)
			if len(reply.ModelCalls) != 1 || reply.ModelCalls[0].Replayed != (flags != nil) {
				t.Fatalf("%s %v has the calls %+v", trial.CaseID, flags, reply.ModelCalls)
			}
			shown := stdoutOf(t, dir, environ, "show", trial.CaseID, "--json")
			read := gjson.GetBytes(shown, "cases.0.trials.0.model_requests.0.answer.0.text").Str
			_, words, _ := strings.Cut(reply.Output, " ")
			if read == "" || read != words {
				t.Errorf("%s: ocena read %q, and the agent %q", trial.CaseID, read, words)
			}
			if flags != nil && reply.Output != said[trial.CaseID] {
				t.Errorf("%s said %q, and replayed %q", trial.CaseID, said[trial.CaseID], reply.Output)
			}
			said[trial.CaseID] = reply.Output
		}
	}
}
