//go:build unix

package agent

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/config"
)

func TestStartWaitsUntilReadyAndStopsChildren(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	line := strings.Join(self("as-server", address), " ") + " & wait"
	a := start(t, config.Agent{Adapter: "url", Target: config.URL("http://" + address + "/probes"), Ready: "http://" + address + "/ready", Start: []string{line}}, "")
	equal(t, ask(t, a, "hi").Output, "3")

	_, err := New(t.Context(), a.cfg, Env{})
	holds(t, err.Error(), "already answers at "+address)
	equal(t, errors.Is(err, ErrStart), false) // the code under test is not to blame

	a.Close()
	if conn, err := net.Dial("tcp", address); err == nil {
		conn.Close()
		t.Error("the server outlived Close")
	}
}

func TestAServerThatWillNotStart(t *testing.T) {
	t.Parallel()
	cfg := config.Agent{Adapter: "url", Target: config.URL("http://" + freeAddress(t)), Start: []string{"echo no database >&2; exit 7"}}
	_, err := New(t.Context(), cfg, Env{})
	equal(t, errors.Is(err, ErrStart), true)
	holds(t, err.Error(), "exit status 7", "no database")

	cfg.Start = []string{"sleep", "3600"}
	_, err = startServer(t.Context(), cfg, Env{}, 20*time.Millisecond)
	equal(t, errors.Is(err, ErrStart), true)
	holds(t, err.Error(), "not ready after 20ms")
}

func TestAServerThatDiesEndsTheRun(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	a := start(t, config.Agent{Adapter: "url", Target: config.URL("http://" + address + "/die"), Start: self("as-server", address)}, "")
	_, _ = talk(t.Context(), a, &ocena.Case{}, "hi")
	<-a.server.Exited()
	equal(t, refuse(t, a, "hi", causeCrashed, "exit status 9", "out of memory").Fatal, true)
}

func TestNothingOutlivesAKilledOcena(t *testing.T) {
	address := freeAddress(t)
	for name, cfg := range map[string]config.Agent{
		"python": {Adapter: "python", Target: config.Function("testdata/agent.py:answer"), Concurrency: 1, Interpreter: []string{"python3"}},
		"node":   {Adapter: "node", Target: config.Function("testdata/agent.mjs:answer"), Interpreter: []string{"node"}},
		"start":  {Adapter: "url", Target: config.URL("http://" + address), Start: self("as-server", address)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The process holds a pipe open for as long as it lives.
			pipe := filepath.Join(t.TempDir(), "alive")
			equal(t, syscall.Mkfifo(pipe, 0o600), nil)
			holding := []string{"sh", "-c", `exec "$@" 9>"$0"`, pipe}
			if cfg.Start != nil {
				cfg.Start = append(holding, cfg.Start...)
			} else {
				subjects[name].config(t)
				cfg.Interpreter = append(holding, cfg.Interpreter...)
			}
			argv := self("as-ocena", fmt.Sprintf("{%s: %s, %s", cfg.Adapter, asJSON(cfg.Target), asJSON(cfg)[1:]))
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Env = append(cmd.Environ(), "TMPDIR="+t.TempDir()) // a killed ocena leaves its scratch folder
			out, _ := cmd.StdoutPipe()
			equal(t, cmd.Start(), nil)
			alive, err := os.Open(pipe)
			equal(t, err, nil)
			defer alive.Close()
			_, err = bufio.NewReader(out).ReadString('\n')
			equal(t, err, nil)

			equal(t, cmd.Process.Kill(), nil)
			_ = cmd.Wait()
			_ = alive.SetReadDeadline(time.Now().Add(time.Minute))
			_, err = io.ReadAll(alive)
			equal(t, err, nil)
		})
	}
}

func TestWhatACommandLeavesRunningLastsForItsTrial(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pipe := filepath.Join(dir, "alive")
	equal(t, syscall.Mkfifo(pipe, 0o600), nil)
	alive, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	equal(t, err, nil)
	defer alive.Close()
	a := start(t, config.Agent{
		Setup:   []string{`exec 9>alive; sleep 3600 >/dev/null 2>&1 & echo $! >child`},
		Adapter: "command", Target: config.Command{`kill -0 "$(cat child)" && echo '{"output": "running"}'`},
	}, dir)
	equal(t, ask(t, a, "first", "second").Output, "running")
	_ = alive.SetReadDeadline(time.Now().Add(time.Minute))
	_, err = io.ReadAll(alive)
	equal(t, err, nil)
}
