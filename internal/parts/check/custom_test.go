package check

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ocena"
	"ocena/internal/testenv"
)

func TestJQ(t *testing.T) {
	const full = `{"input":"a","output":"x","tool_calls":[{"name":"f","arguments":{"id":9007199254740993}}],"state_before":{"n":0},"state":{"n":1},
			"sources":[],"usage":{"input_tokens":1,"output_tokens":2},"cost":0.1,"latency":"1.5ms"},
		{"input":"b","interim":["y"],"output":"z","tool_calls":[{"name":"g","result":{"cost":3}}],"state":{"n":2},
			"sources":["s"],"usage":{"input_tokens":4},"cost":0.2,"latency":"1s","model":"m"}`
	var rows []row
	for _, r := range []row{
		{`[.id, .input, .output, .said, .model, .context, .expected] == ["c", "b", "z", ["x","y","z"], "m", {k: 1}, "e"]`, full, "pass", ""},
		{`[.usage.total_tokens, .cost, .latency_ms, .sources, .state_before.n, .state.n] == [7, 0.3, 1001.5, ["s"], 0, 2]`, full, "pass", ""},
		{`.turns | map(.state_before.n) == [0, 1]`, full, "pass", ""},
		{`.tool_calls[0].arguments.id != 9007199254740992`, full, "pass", ""},
		{`.tool_calls[] | .name != "h"`, full, "pass", ""},
		{`.tool_calls[] | .name == "f"`, full, "fail", "gave false"},
		{`.tool_calls[] | select(.name == "h") | true`, full, "fail", "gave nothing"},
		{`.state`, full, "fail", `gave {"n":2}`},
		{`"true"`, full, "fail", ""},
		{`nan`, full, "fail", ""},
		{`true, error("no")`, full, "error jq:error", "no"},
		{`.output | fromjson`, full, "error jq:error", ""},
		{`.tool_calls | length == 0`, `{}`, "error tool_calls:not_reported", "[] for none"},
		{`.tool_calls | length == 0`, `{"tool_calls":[]}`, "pass", ""},
		{`all(.tool_calls[]?; .name != "pay")`, `{}`, "error tool_calls:not_reported", ""},
		{`all(.tool_calls[]; .name != "pay")`, `{}`, "error tool_calls:not_reported", ""},
		{`all(.turns[]; .cost < 1)`, `{"cost":0},{}`, "error cost:not_reported", "in turn 2"},
		{`.state.step != "done"`, `{}`, "error state:not_reported", ""},
		{`[.tool_calls[]? | select(.name? == "delete")] | length == 0`, `{}`, "error tool_calls:not_reported", ""},
		{`(.tool_calls // []) == []`, `{}`, "error tool_calls:not_reported", ""},
		{`.["tool" + "_calls"] == null`, `{}`, "error tool_calls:not_reported", ""},
		{`. as {$sources} | $sources == null`, `{}`, "error sources:not_reported", ""},
		{`del(.id) | .tool_calls | length == 0`, `{}`, "error jq:missing_key", `"tool_calls" is not there`},
		{`.latency_ms < 100`, `{}`, "error latency:not_reported", ""},
		{`.model != "old"`, `{}`, "error model:not_reported", ""},
		{`.turns[0].cost < 1`, `{"cost":0},{}`, "pass", ""},
		{`all(.tool_calls[]; .arguments.force == null)`, `{"tool_calls":[{"name":"f"}]}`, "error arguments:not_reported", ""},
		{`.tool_calls[0].result.error == null`, `{"tool_calls":[{"name":"f"}]}`, "error result:not_reported", ""},
		{`.tool_calls[0].result == null`, `{"tool_calls":[{"name":"f","result":null}]}`, "pass", ""},
		{`.state.cost == null`, `{"state":{}}`, "pass", ""},
		{`.state.orderId == .context.orderId`, `{"state":{"order_id":1}}`, "error jq:missing_key", `did you mean "order_id"`},
		{`.state.orderId == 1`, `{"state":{"total":1}}`, "fail", `"orderId" is not there (the keys are ["total"])`},
		{`(.state.amount | numbers) < 1`, `{"state":{}}`, "fail", "gave nothing"},
		{`.tool_calls[0].result.cost == 3`, `{"tool_calls":[{"name":"g","result":{"cost":3}}]}`, "pass", ""},
	} {
		if r.want == "fail" {
			r.want += " jq:" + r.keys
		}
		r.keys = fmt.Sprintf(`"id":"c","context":{"k":1},"expected":"e","jq":[%q]`, r.keys)
		rows = append(rows, r)
	}
	grade(t, rows)
}

func runScript(t *testing.T, k *Checker, argv ...string) ocena.Verdict {
	t.Helper()
	testenv.Program(t, "sh")
	c, transcript := load(t, `"id":"c"`, `{"output":"`+strings.Repeat("x", 1<<17)+`"}`)
	c.Script = argv
	c.Defaults = &ocena.Checks{Script: argv}
	verdicts := k.Case(t.Context(), c, transcript, true)
	if len(verdicts) != 1 {
		t.Fatalf("got %+v", verdicts)
	}
	return verdicts[0]
}

func TestScriptProtocol(t *testing.T) {
	for _, c := range []struct {
		line   string
		want   ocena.Outcome
		reason string
	}{
		{`echo note >&2; echo PASS`, ocena.Pass, ""},
		{`echo fail`, ocena.Fail, "failed by script"},
		{`echo '{"verdict":"fail","reason":"too curt"}'`, ocena.Fail, "too curt"},
		{`yes note | head -c 2000000 >&2; printf '\357\273\277pass'`, ocena.Pass, ""},
		{`exit 0`, ocena.Error, "must print"},
		{`echo does not pass`, ocena.Error, "must print"},
		{`echo '{"reason":"fine"}'`, ocena.Error, "must print"},
		{`echo pass; echo fail`, ocena.Error, "must print"},
		{`echo pass; exit 1`, ocena.Error, "print fail and exit 0"},
		{`echo Traceback >&2; echo KeyError >&2; exit 1`, ocena.Error, "exit status 1: Traceback\nKeyError"},
		{`yes pass`, ocena.Error, "over 1 MiB"},
		{`./no-such-script`, ocena.Error, "no-such-script"},
	} {
		if v := runScript(t, New(t.TempDir()), c.line); v.Outcome != c.want || !strings.Contains(v.Reason, c.reason) {
			t.Errorf("%s: got %+v", c.line, v)
		}
	}
}

func TestScriptGetsTheDocumentOnceInTheProjectFolder(t *testing.T) {
	dir := t.TempDir()
	runScript(t, New(dir), "sh", "-c", "cat >> seen.json; echo pass")
	data, _ := os.ReadFile(filepath.Join(dir, "seen.json"))
	var seen struct{ ID, Output string }
	if err := json.Unmarshal(data, &seen); err != nil || seen.ID != "c" || len(seen.Output) != 1<<17 {
		t.Errorf("the script read %.100s: %v", data, err)
	}
}

func TestScriptThatHangsIsAnError(t *testing.T) {
	k := New(t.TempDir())
	k.scriptTimeout = 50 * time.Millisecond
	if v := runScript(t, k, "echo pass; sleep 600"); v.Outcome != ocena.Error || !strings.Contains(v.Reason, "no verdict within 50ms") {
		t.Errorf("got %+v", v)
	}
}
