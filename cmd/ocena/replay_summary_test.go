//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"ocena/internal/testenv/fakellm"
)

// lacks requires that the output has none of the patterns.
func (p *process) lacks(patterns ...string) {
	p.Helper()
	for _, pattern := range patterns {
		if regexp.MustCompile(pattern).MatchString(p.text()) {
			p.Errorf("the output has %q:\n%s", pattern, p.text())
		}
	}
}

// committing is an observed project in a repository, and a way to run lines of shell there.
func committing(t *testing.T, cases int) (m *team, model *fakellm.Server, shell func(script string) *process) {
	m = newSolo(t)
	model = observed(t, m, pythonFunction, cases)
	m.env = append(m.env, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	shell = func(script string) *process { return m.inShell("set -e; "+script, "") }
	shell(`"$OCENA" init; git init -q -b main; git add -A; git commit -qm first`).exits(0)
	return m, model, shell
}

func TestTheSummaryAccountsForModelCalls(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	observed(t, m, pythonFunction, 2)
	m.write("evals/ocena.yaml", m.read("evals/ocena.yaml")+"defaults: {max_latency: 1h}\n")
	m.start("run --replay").exits(0, "4 live, 0 replayed\n", "first miss in c0: there is no recording").lacks("replay_ignore", "set aside")
	m.start("run").exits(0, "calls +4 model calls: 4 live\n").lacks("replay")
	m.start("run --replay").exits(0, `0 live, 4 replayed, which saved \$0\.\d+`, "set aside on 2 replayed trials").lacks("miss")
	m.start("regrade").exits(0, "set aside on 2 replayed trials").lacks("model calls")

	m.write("agent.py", strings.Replace(observedAgent, `"shipped " + order`, `"shipped " + order.replace("o1", "o9")`, 1))
	want := []string{"1 live, 3 replayed", `first miss in c1: \.messages\[3\]\.content differs; .*replay_ignore`, "1 trial failed on replayed"}
	m.start("run --replay --html report.html").exits(1, want...)
	m.inShell("cat report.html", "").exits(0, want...)
	m.start("diff latest~2 latest --format markdown").exits(0, "1 live, 3 replayed", "first miss in c1")
	m.start("export -o run.jsonl").exits(0)
	m.start("show run.jsonl").exits(0, want...)
	m.start("show --json").exits(0, `"model_calls": \{\s+"live": 1,\s+"replayed": 3`)
}

func TestTheSummaryNamesAnAPIThatWasNotRead(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	observed(t, m, pythonFunction, 2)
	m.write("evals/cases.jsonl", `{"id": "c", "input": "o1", "must_include": "shipped"}`)
	m.write("agent.py", strings.Replace(observedAgent, "    return text", `    try:
        urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/completions", b"{}")
    except OSError:
        pass
    return text`, 1))
	m.start("run").exits(0, "1 model call could not be read; the first is to .*/completions in c: ocena does not read this API")
}

func TestReplayedRunsAreKeptApart(t *testing.T) {
	t.Parallel()
	m, _, shell := committing(t, 2)
	m.start("run --replay").exits(0)
	m.start("run --baseline HEAD").exits(2, "no finished run is stored for HEAD")
	m.start("run --replay --baseline latest").exits(2, "no latest run")
	m.start("run --replay --dry-run").exits(0, "time is unknown", "figures are for a live run")
	m.start("health --json").exits(0).lacks(regexp.QuoteMeta(m.mustStored("SELECT id FROM runs")))

	const loads = "SELECT count(*) FROM memos WHERE key LIKE 'pacing:%'"
	m.wantStored(loads, "0")

	m.start("run").exits(0)
	m.wantStored(loads, "1")
	live := regexp.QuoteMeta(m.mustStored("SELECT id FROM runs WHERE label = ''"))
	m.start("run --replay").exits(0)
	m.start("history").exits(0, `(?s)full runs\n[^\n]*\n`+live+`[^\n]*\n\nagent main, replay`)
	m.start("run --replay --dry-run --json").exits(0, `"based_on": "`+live, `"replay": true`)
	m.start("show HEAD --json").exits(0, `"run_id": "`+live)

	// A replayed run of a broken commit excuses nothing in the next.
	m.write("agent.py", strings.Replace(observedAgent, "return text", "return text[:5]", 1))
	shell("git commit -qam broken").exits(0)
	m.start("run --replay --min-pass-rate 0").exits(0, "0/2 pass")
	m.start("run --replay --baseline HEAD").exits(2, "no finished run is stored for HEAD")
	m.start("run --replay --baseline last-good").exits(1, "0/2 pass")
}

func TestTheHookReplaysAndTheNightlyRunDoesNot(t *testing.T) {
	t.Parallel()
	m, model, shell := committing(t, 2)
	m.write("evals/cases.jsonl", strings.ReplaceAll(m.read("evals/cases.jsonl"), `"input"`, `"tags": ["smoke"], "input"`))
	m.start("run").exits(0)
	shell(`git commit -qam smoke; git init -q --bare ../remote.git; git remote add origin ../remote.git; "$OCENA" install hook`).exits(0)
	shell("git push origin main").exits(0, `\[set smoke, replay\]`, "0 live, 4 replayed")
	wantModelCalls(t, model, 4)
	m.write("agent.py", strings.Replace(observedAgent, "Be brief.", "Be wrong.", 1))
	shell("git commit -qam wrong; git push origin main").exits(1, "4 live, 0 replayed", "push is blocked")

	for _, name := range []string{"systemd", "github", "gitlab"} {
		m.start("install "+name+" --print -- --replay").exits(2, "--replay does not go with")
		m.start("install " + name + " --print").exits(0).lacks("replay")
	}
}

func TestInitObserves(t *testing.T) {
	t.Parallel()
	with, without := newSolo(t), newSolo(t)
	with.start("init --url http://localhost:8000 --observe").exits(2, "--observe needs an agent that ocena starts")
	observed(t, with, pythonFunction, 1)
	with.inShell("rm evals/ocena.yaml", "").exits(0)
	with.write("evals/cases.jsonl", `{"id": "c", "input": "o1", "must_call": ["lookup"]}`)
	with.start("init --python agent.py:answer --observe").exits(0).lacks("uncomment")
	with.start("run").exits(0, "2 live")

	without.start("init --python agent.py:answer").exits(0, "uncomment `observe: true`")
	if want := strings.Replace(with.read("evals/ocena.yaml"), "observe: true", "# observe: true", 1); without.read("evals/ocena.yaml") != want {
		t.Errorf("plain init wrote\n%s", without.read("evals/ocena.yaml"))
	}
}

func TestReplayIgnoreIsCheckedOnLoad(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	m.cases(1, `"must_include": "ok"`)
	m.write("evals/ocena.yaml", `agents:
  main:
    command: [cat]
    observe: true
    replay_ignore:
      - .metadata.user_id
      - '\d{4}'
      - .a[
      - '(x'
      - .
      - '\d*'
      - .messages
      - .messages[0].content
      - .systemInstruction
      - '(?s).+'
`)
	m.start("run --dry-run").exits(2, `ocena.yaml:8: .*no jq path`, `ocena.yaml:9: .*missing closing \)`,
		`ocena.yaml:10: .*whole request`, `ocena.yaml:11: .*matches in any text`,
		`yaml:12: .*whole prompt`, `yaml:13: .*whole prompt`, `yaml:14: .*whole prompt`, `yaml:15: .*whole prompt`).lacks(`yaml:[67]:`)
}

func TestModelCallsReachNoJudgeLabelOrWebhook(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	observed(t, m, pythonFunction, 1)
	judge := fakellm.New(t, func(fakellm.Request) fakellm.Reply { return fakellm.Fail("it is curt") })
	posted := make(chan string, 1)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // what is missing fails the test below
		posted <- string(body)
	}))
	defer hook.Close()
	m.env = append(m.env, "ANTHROPIC_BASE_URL="+judge.URL, "OCENA_WEBHOOK="+hook.URL)
	m.write("evals/cases.jsonl", `{"id": "c", "input": "o1", "rubric": "It is polite."}`)
	m.start("run --judge strict --notify").exits(1)
	m.start("run --judge strict --replay --notify=false").exits(1, "2 replayed", `\(1 cached\)`)
	wantModelCalls(t, judge, 1)
	m.start("review latest c --verdict fail").exits(0)
	added := m.start("add new --input o2 --rubric Polite. --yes").exits(0).text()
	for name, text := range map[string]string{
		"judge's request": string(judge.Requests()[0].Body), "label": m.read("evals/labels.jsonl"),
		"webhook's message": <-posted, "new case": added + m.read("evals/cases.jsonl"),
	} {
		if text == "" || regexp.MustCompile(`Be brief|Finds an order|chat/completions`).MatchString(text) {
			t.Errorf("the %s is %s", name, text)
		}
	}
}
