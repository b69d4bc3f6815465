//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"

	"ocena/internal/testenv"
)

func TestATerminalGetsEarlyRetriesAndThenTheBar(t *testing.T) {
	var calls atomic.Int64
	barSeen := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		select {
		case <-barSeen:
		case <-r.Context().Done():
		}
		_, _ = io.WriteString(w, `{"output": "hi"}`)
	}))
	defer server.Close()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "cases.jsonl"), []byte(`{"id": "c", "input": "hi", "equals": "hi"}`), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), "run", "--cases", "cases.jsonl")
	cmd.Dir, cmd.Env = dir, testenv.Environ("AGENT_URL="+server.URL, "TERM=xterm", "NO_COLOR=1")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 120})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()

	var screen string
	for buffer := make([]byte, 4096); !strings.Contains(screen, "0/1 [") || !strings.Contains(screen, "503 Service Unavailable (trying again"); {
		n, err := terminal.Read(buffer)
		if screen += string(buffer[:n]); err != nil {
			t.Fatalf("the bar or the retry never came:\n%s", screen)
		}
	}
	close(barSeen)
	rest, _ := io.ReadAll(terminal) // a terminal's end is an error
	if err := cmd.Wait(); err != nil || !strings.Contains(string(rest), "1/1 pass") {
		t.Errorf("%v:\n%s%s", err, screen, rest)
	}
}
