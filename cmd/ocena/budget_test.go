//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ocena/internal/testenv/fakellm"
	"ocena/internal/testenv/pgtest"
)

// hereAndOnWorkers runs a test in one process, and again with three workers.
// Each call to the agent gets its number, from 1. Run is the command to start with.
func hereAndOnWorkers(t *testing.T, cases int, answer func(w http.ResponseWriter, n int), test func(m *team, run string, calls func() int)) {
	for _, run := range []string{"run", "run --distributed"} {
		t.Run(run, func(t *testing.T) {
			t.Parallel()
			m := newSolo(t)
			m.cases(cases, `"equals": "ok"`)
			var calls atomic.Int64
			m.serveAgent(func(w http.ResponseWriter, _ *http.Request) { answer(w, int(calls.Add(1))) })
			if run != "run" {
				m.env = append(m.env, "OCENA_DB="+pgtest.URL(t))
				m.workers(3, "")
			}
			test(m, run, func() int { return int(calls.Load()) })
		})
	}
}

func sends(status int, contentType, body string) func(http.ResponseWriter, int) {
	return func(w http.ResponseWriter, _ int) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func sendsJSON(status int, body string) func(http.ResponseWriter, int) {
	return sends(status, "application/json", body)
}

func TestErrorRepliesThatStateACostAreCounted(t *testing.T) {
	const usage = `"model": "mine", "usage": {"input_tokens": 300000, "output_tokens": 0}`
	for name, answer := range map[string]func(http.ResponseWriter, int){
		"error":     sendsJSON(200, `{"error": "no", "cost": 0.3}`),
		"no output": sendsJSON(200, `{"cost": 0.3}`),
		"500":       sendsJSON(500, `{"cost": 0.3}`),
		"503":       sendsJSON(503, `{"error": "no", `+usage+`}`),
		"stream":    sends(200, "application/x-ndjson", `{"delta": "o", "cost": 0.3}`+"\n"+`{"error": "no"}`),
	} {
		t.Run(name, func(t *testing.T) {
			hereAndOnWorkers(t, 40, answer, func(m *team, run string, calls func() int) {
				m.write("evals/ocena.yaml", "prices: {mine: {input: 1, output: 1}}\n")
				m.start(run+" --budget 1").exits(3, "the budget is spent", `agent \$0\.60`)
				if calls() != 2 {
					m.Errorf("%d calls at $0.30", calls())
				}
			})
		})
	}
}

func TestFailedCommandsAndModelsAreCounted(t *testing.T) {
	t.Parallel()
	m := newSolo(t)
	m.cases(40, `"equals": "ok"`)
	m.write("agent.sh", `echo '{"spent": 0.3}'; exit 1`)
	m.write("evals/ocena.yaml", "agents: {main: {command: [sh, agent.sh], response: '{output: .text, cost: .spent}'}}\n")
	m.start("run --budget 1").exits(3, "the budget is spent", `agent \$0\.60`)

	model := fakellm.New(t, func(fakellm.Request) fakellm.Reply { return fakellm.Reply{Text: "<think>cut off"} })
	const chat = "agents: {main: {chat: {provider: openai, base_url: %q, model: mine%s}}}\n"
	m.env = append(m.env, "OPENAI_API_KEY="+fakellm.Key)
	m.write("evals/ocena.yaml", fmt.Sprintf(chat, model.URL, ""))
	m.start("run --budget 1").exits(2, "price for mine", "`prices`")
	m.write("evals/ocena.yaml", fmt.Sprintf(chat, model.URL, ", price: {input: 0, output: 100000}"))
	m.start("run --budget 1").exits(3, "the budget is spent", "agent:truncated")
	if calls := model.Calls("mine"); calls == 0 || calls > 10 {
		t.Errorf("%d calls at $0.10 a token", calls)
	}
}

func TestUsageOfAnUnpricedModelIsRefused(t *testing.T) {
	answer := sendsJSON(200, `{"output": "ok", "model": "mine-7b", "usage": {"input_tokens": 1000, "output_tokens": 10}}`)
	hereAndOnWorkers(t, 40, answer, func(m *team, run string, calls func() int) {
		m.start(run+" --budget 1").exits(3, "price for the agent's model mine-7b", "`prices`")
		if calls() > 3 { // one for each process, at most
			m.Errorf("%d calls", calls())
		}
		m.write("evals/ocena.yaml", "prices: {mine-7b: {input: 1, output: 1}}\n")
		m.start(run+" --budget 1").exits(0, "40/40 pass")
	})
}

func TestABareResumeIsStillLimited(t *testing.T) {
	hereAndOnWorkers(t, 40, sendsJSON(200, `{"output": "ok", "cost": 0.3}`), func(m *team, run string, calls func() int) {
		for _, step := range []struct {
			line  string
			calls int
		}{
			{run + " --budget 1", 2},
			{"run --resume", 3}, // one more is known to fit
			{"run --resume", 3},
			{"run --resume --budget 1", 5},
			{"run --resume", 6},
			{"run --resume", 6},
		} {
			m.start(step.line).exits(3, "the budget is spent")
			if calls() != step.calls {
				m.Fatalf("%d calls after %s, want %d", calls(), step.line, step.calls)
			}
		}
		m.start("run --resume --budget 20").exits(0, "40/40 pass")
	})
}

func TestAConversationThatTheBudgetCutOffIsNotPaidForAgain(t *testing.T) {
	hereAndOnWorkers(t, 1, sendsJSON(200, `{"output": "ok", "cost": 0.3}`), func(m *team, run string, calls func() int) {
		turns := strings.Repeat(`{"input": "go on"}, `, 9) + `{"input": "end", "equals": "ok"}`
		m.write("evals/cases.jsonl", `{"id": "long", "turns": [`+turns+`]}`)
		m.start(run+" --budget 1").exits(3, "the budget is spent")
		for range 5 {
			m.start("run --resume").exits(3, "the budget is spent")
		}
		if calls() > 4 {
			m.Errorf("%d calls at $0.30", calls())
		}
	})
}

func TestRepliesThatTurnDearOvershootByFourAtMost(t *testing.T) {
	const cheap = 60
	answer := func(w http.ResponseWriter, n int) {
		cost := 0.001
		if n > cheap {
			cost = 2
			time.Sleep(500 * time.Millisecond) // for as many others to start as may
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"output": "ok", "cost": cost})
	}
	hereAndOnWorkers(t, 200, answer, func(m *team, run string, calls func() int) {
		m.start(run+" --budget 1").exits(3, "the budget is spent")
		m.start("run --resume").exits(3, "the budget is spent")
		if dear := calls() - cheap; dear < 1 || dear > 4 {
			m.Errorf("%d replies past the budget", dear)
		}
	})
}
