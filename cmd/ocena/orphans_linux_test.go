package main

import (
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

	"ocena/internal/testenv"
)

// leaveChildren leaves one child in its group with an empty environment, and a
// daemon in a session of its own. Both hold the pipe "alive" open.
const leaveChildren = `exec 9>alive
env -i /bin/sleep 3600 >/dev/null 2>&1 &
setsid sh -c ': >detached; exec sleep 3600' >/dev/null 2>&1 &
until [ -e detached ]; do sleep 0.01; done
printf x >&9
if [ -e hang ]; then exec sleep 3600; fi
printf '%s' "$1"
`

func TestNoProcessOutlivesTheRun(t *testing.T) {
	const (
		answers = `command: [echo, '{"output": "hi"}']`
		leaves  = `[sh, leave.sh, '{"output": "hi"}']`
	)
	for name, test := range map[string]struct {
		settings string
		// fails marks a command that ends where it should have served.
		fails bool
	}{
		"command": {settings: "agents: {a: {command: " + leaves + "}}"},
		"setup":   {settings: "agents: {a: {" + answers + ", setup: " + leaves + "}}"},
		"state":   {settings: "agents: {a: {" + answers + ", state: " + leaves + "}}"},
		"python":  {settings: "agents: {a: {python: 'agent.py:answer'}}"},
		"script":  {settings: "agents: {a: {" + answers + "}}\ndefaults: {script: [sh, leave.sh, pass]}"},
		"watch":   {settings: "agents: {a: {" + answers + "}}\nwatch: {index: {command: " + leaves + "}}"},
		"start":   {"agents: {a: {" + answers + ", ready: 'http://" + unusedAddress(t) + "', start: " + leaves + "}}", true},
		"mcp":     {"agents: {a: {" + answers + "}}\nwatch: {tools: {mcp: {command: " + leaves + "}}}", true},
	} {
		for _, killed := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, killed %v", name, killed), func(t *testing.T) {
				t.Parallel()
				if name == "python" {
					testenv.Program(t, "python3")
				}
				files := map[string]string{
					"evals/ocena.yaml":  test.settings,
					"evals/cases.jsonl": `{"id": "a", "input": "hi", "must_include": "hi"}`,
					"leave.sh":          leaveChildren,
					"agent.py":          "import os\ndef answer(request):\n  os.system('sh leave.sh')\n  return 'hi'",
				}
				if killed {
					files["hang"] = ""
				}
				dir := writeFiles(t, files)
				pipe := filepath.Join(dir, "alive")
				succeed(t, syscall.Mkfifo(pipe, 0o600))

				var output strings.Builder
				cmd := exec.Command(testenv.Binary(t), "-C", dir, "run")
				cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + t.TempDir()}
				cmd.Stdout, cmd.Stderr = &output, &output
				// Holding both ends, this waits for the first byte and not for a writer.
				both, err := os.OpenFile(pipe, os.O_RDWR, 0)
				succeed(t, err)
				succeed(t, cmd.Start())
				succeed(t, both.SetReadDeadline(time.Now().Add(2*time.Minute)))
				_, err = both.Read(make([]byte, 1))
				succeed(t, err)
				alive, err := os.Open(pipe)
				succeed(t, err)
				defer alive.Close()
				both.Close()

				if killed {
					succeed(t, cmd.Process.Kill())
				}
				if err := cmd.Wait(); (err != nil) != (killed || test.fails) {
					t.Errorf("the run ended with %v:\n%s", err, &output)
				}
				succeed(t, alive.SetReadDeadline(time.Now().Add(time.Minute)))
				if _, err := io.ReadAll(alive); err != nil {
					t.Errorf("a process outlived the run: %v", err)
				}
			})
		}
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		succeed(t, os.MkdirAll(filepath.Dir(path), 0o777))
		succeed(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return dir
}

func unusedAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
