package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"ocena"
	"ocena/internal/testenv"
)

// codeKeeper is told a code, and asked for it. It answers with what each of the
// three ways to follow a conversation gives: the session, a cookie, the history.
type codeKeeper struct {
	mu        sync.Mutex
	bySession map[string]string
	// No first turn is answered until `together` conversations are open.
	together int
	crowded  chan struct{}
}

func (k *codeKeeper) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req ocena.Request
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	code, told := strings.CutPrefix(req.Input, "my code is ")
	cookie, noCookie := r.Cookie("code")
	k.mu.Lock()
	kept, known := k.bySession[req.SessionID]
	if told && !known {
		if k.bySession[req.SessionID] = code; len(k.bySession) == k.together {
			close(k.crowded)
		}
	}
	k.mu.Unlock()

	output := "the conversation is not as it should be"
	switch {
	case told && !known && noCookie != nil && len(req.Messages) == 0:
		select {
		case <-k.crowded:
			output = "noted"
		case <-time.After(time.Minute):
			output = "too few conversations were open at once"
		}
		http.SetCookie(w, &http.Cookie{Name: "code", Value: code})
	case !told && noCookie == nil && len(req.Messages) == 2:
		output = kept + " " + cookie.Value + " " + strings.TrimPrefix(req.Messages[0].Content, "my code is ")
	}
	_ = json.NewEncoder(w).Encode(map[string]string{"output": output})
}

func TestParallelConversationsNeverCross(t *testing.T) {
	const conversations, trials = 200, 3
	keeper := &codeKeeper{bySession: map[string]string{}, together: conversations, crowded: make(chan struct{})}
	server := httptest.NewServer(keeper)
	defer server.Close()

	var cases strings.Builder
	for n := range conversations {
		fmt.Fprintf(&cases, `{"id": "chat-%[1]d", "turns": [{"input": "my code is %[1]d", "equals": "noted"}, {"input": "which code?", "equals": "%[1]d %[1]d %[1]d"}]}`+"\n", n)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "cases.jsonl"), []byte(cases.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), "run", "--cases", "cases.jsonl",
		"--repeat", strconv.Itoa(trials), "--concurrency", strconv.Itoa(conversations))
	cmd.Dir, cmd.Env = dir, testenv.Environ("AGENT_URL="+server.URL)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "600/600 pass") {
		t.Fatalf("%v\n%s", err, out)
	}
	keeper.mu.Lock()
	defer keeper.mu.Unlock()
	if len(keeper.bySession) != conversations*trials {
		t.Errorf("%d sessions, want one for each of %d trials", len(keeper.bySession), conversations*trials)
	}
}
