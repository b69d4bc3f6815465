//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"ocena/internal/engine/worker"
	"ocena/internal/testenv"
	"ocena/internal/testenv/pgtest"
)

// With this variable, the test binary gives up on a silent worker sooner.
const (
	hasty        = "OCENA_TEST_HASTY=1"
	hastySilence = 3 * time.Second
)

func init() {
	if os.Getenv("OCENA_TEST_HASTY") != "" {
		worker.Usual.Silence = hastySilence
	}
}

// team is a project, its database and its agent, for several processes to share.
type team struct {
	testing.TB
	program, dir string
	env          []string
	db           *sql.DB

	mu    sync.Mutex
	calls []agentCall
}

type agentCall struct {
	input string
	// nth counts the calls with this input, from 1.
	nth int
	at  time.Time
	// gone is closed when the caller hangs up.
	gone <-chan struct{}
	http.ResponseWriter
}

// newTeam has cases c0, c1 and so on, whose inputs are their ids and which pass
// on "ok". Answer returns the reply, or nil if it has written one.
func newTeam(t testing.TB, url string, cases int, answer func(agentCall) map[string]any) *team {
	m := &team{TB: t, program: "ocena", dir: t.TempDir(), db: pgtest.Connect(t, url)}
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		m.mu.Lock()
		call := agentCall{request.Input, 1, time.Now(), r.Context().Done(), w}
		for _, earlier := range m.calls {
			if earlier.input == call.input {
				call.nth++
			}
		}
		m.calls = append(m.calls, call)
		m.mu.Unlock()
		if reply := answer(call); reply != nil {
			_ = json.NewEncoder(w).Encode(reply)
		}
	}))
	t.Cleanup(agent.Close)
	m.env = []string{"OCENA_DB=" + url, "AGENT_URL=" + agent.URL, "GORACE=atexit_sleep_ms=0"}
	m.cases(cases, `"equals": "ok"`)
	return m
}

func says(output string) map[string]any { return map[string]any{"output": output} }

func alwaysOK(agentCall) map[string]any { return says("ok") }

// awaits answers once a channel is closed.
func (c agentCall) awaits(release <-chan struct{}, output string) map[string]any {
	select {
	case <-release:
	case <-c.gone:
	}
	return says(output)
}

func (m *team) cases(n int, checks string) {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"id": "c%d", "input": "c%[1]d", %s}`+"\n", i, checks)
	}
	m.write("evals/cases.jsonl", lines.String())
}

func (m *team) write(name, text string) {
	path := filepath.Join(m.dir, name)
	m.check(os.MkdirAll(filepath.Dir(path), 0o777))
	m.check(os.WriteFile(path, []byte(text), 0o666))
}

func (m *team) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *team) called() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.calls)
}

func (m *team) wantCalls(n int) {
	m.Helper()
	if got := m.called(); got != n {
		m.Errorf("the agent had %d calls, want %d", got, n)
	}
}

// value is the answer to a query, or "" if there is none yet.
func (m *team) value(query string) string {
	var value sql.NullString
	_ = m.db.QueryRow(query).Scan(&value)
	return value.String
}

func (m *team) want(query, want string) {
	m.Helper()
	if got := m.value(query); got != want {
		m.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func (m *team) until(what string, holds func() bool) {
	m.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (m *team) untilCalled(n int) {
	m.Helper()
	m.until(fmt.Sprint(n, " calls"), func() bool { return m.called() >= n })
}

// process is one ocena, with stdout and stderr together.
type process struct {
	*team
	cmd    *exec.Cmd
	ended  chan struct{}
	outMu  sync.Mutex
	output bytes.Buffer
}

func (p *process) Write(data []byte) (int, error) {
	p.outMu.Lock()
	defer p.outMu.Unlock()
	return p.output.Write(data)
}

func (p *process) text() string {
	p.outMu.Lock()
	defer p.outMu.Unlock()
	return p.output.String()
}

// start runs a command line, which may begin with NAME=value.
func (m *team) start(line string) *process {
	args, env := strings.Fields(line), testenv.Environ(m.env...)
	for ; strings.Contains(args[0], "="); args = args[1:] {
		env = append(env, args[0])
	}
	p := &process{team: m, cmd: exec.Command(m.program, args...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = m.dir, env, p, p
	m.check(p.cmd.Start())
	go func() { _ = p.cmd.Wait(); close(p.ended) }()
	m.Cleanup(func() {
		if p.kill(); m.Failed() || strings.Contains(p.text(), "DATA RACE") {
			m.Errorf("ocena %s said:\n%s", line, p.text())
		}
	})
	return p
}

func (m *team) workers(n int, flags string) (workers []*process) {
	for range n {
		workers = append(workers, m.start("worker "+flags))
	}
	for _, w := range workers {
		w.untilSays("waiting for a run")
	}
	return workers
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

func (p *process) signal(signal os.Signal) { p.check(p.cmd.Process.Signal(signal)) }

func (p *process) untilSays(pattern string) {
	p.Helper()
	p.until(pattern, func() bool { return regexp.MustCompile(pattern).MatchString(p.text()) })
}

// exits waits for the end, and requires the code and each pattern in the output.
func (p *process) exits(code int, patterns ...string) *process {
	p.Helper()
	select {
	case <-p.ended:
	case <-time.After(2 * time.Minute):
		p.Fatalf("%v hangs", p.cmd.Args)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.Fatalf("%v ended with %d, want %d", p.cmd.Args, got, code)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(p.text()) {
			p.Errorf("%v did not say %s", p.cmd.Args, pattern)
		}
	}
	return p
}
