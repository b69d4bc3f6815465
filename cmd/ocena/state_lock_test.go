//go:build unix

package main

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"ocena/internal/testenv/pgtest"
)

const statefulAgent = `agents: {main: {url: "${AGENT_URL}", setup: [sh, -c, "echo >> setups"], state: [echo, "{}"]}}`

func TestTwoRunsOnOneStateTakeTurns(t *testing.T) {
	// Each gives the project and the command line of the second run.
	for name, second := range map[string]func(t *testing.T, first *team) (*team, string){
		"same database": func(_ *testing.T, first *team) (*team, string) { return first, "run" },
		"other database and temporary folder": func(t *testing.T, first *team) (*team, string) {
			return first, "TMPDIR=" + t.TempDir() + " run --db other.db"
		},
		"other checkout": func(t *testing.T, first *team) (*team, string) { return otherCheckout(t, first), "run" },
		"other machine": func(t *testing.T, first *team) (*team, string) {
			first.env = append(first.env, "OCENA_DB="+pgtest.URL(t))
			return otherCheckout(t, first), "TMPDIR=" + t.TempDir() + " run"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newSolo(t)
			var calls atomic.Int64
			release := make(chan struct{})
			m.serveAgent(func(w http.ResponseWriter, r *http.Request) {
				inputOf(r)
				calls.Add(1)
				select {
				case <-release:
				case <-r.Context().Done():
				}
				_, _ = io.WriteString(w, `{"output": "ok"}`)
			})
			m.cases(1, `"equals": "ok"`)
			m.write("evals/ocena.yaml", statefulAgent)
			other, line := second(t, m)

			running := m.start("run")
			m.until("the first call", func() bool { return calls.Load() == 1 })
			waiting := other.start(line)
			waiting.untilSays("another run is using the agent's setup and state")
			if setups := m.read("setups"); calls.Load() != 1 || setups != "\n" {
				t.Errorf("%d calls and %d setups while the first run is under way", calls.Load(), len(setups))
			}
			running.kill()
			close(release)
			waiting.exits(0, "1/1 pass")
		})
	}
}

func otherCheckout(t *testing.T, first *team) *team {
	m := &team{TB: t, program: first.program, dir: t.TempDir(), env: first.env}
	m.cases(1, `"equals": "ok"`)
	m.write("evals/ocena.yaml", statefulAgent)
	return m
}
