package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"sync"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["webhook"], commands["told"], commands["attended"] = webhookServer, told, attended
}

var messagesByScript sync.Map

// webhook STATUS serves a webhook on $HOOK_URL that answers with that status.
func webhookServer(ts *testscript.TestScript, _ bool, args []string) {
	status, err := strconv.Atoi(args[0])
	ts.Check(err)
	messages := make(chan []byte, 100)
	messagesByScript.Store(ts, messages)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		messages <- body
		w.Header().Set("Location", r.URL.Path)
		w.WriteHeader(status)
	}))
	ts.Defer(server.Close)
	ts.Setenv("HOOK_URL", server.URL+"/services/made-up-path")
}

// told N requires that many messages since the last `told`, and prints the first.
func told(ts *testscript.TestScript, _ bool, args []string) {
	stored, _ := messagesByScript.Load(ts)
	messages := stored.(chan []byte)
	if strconv.Itoa(len(messages)) != args[0] {
		ts.Fatalf("the webhook had %d messages, want %s", len(messages), args[0])
	}
	for first := true; len(messages) > 0; first = false {
		if message := <-messages; first {
			fmt.Fprintf(ts.Stdout(), "%s\n", message)
		}
	}
}

// attended ARGS... runs ocena at a terminal, and prints what that shows.
func attended(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("ocena", args...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"AGENT_URL=" + ts.Getenv("AGENT_URL"), "HOOK_URL=" + ts.Getenv("HOOK_URL"), "NO_COLOR=1"}
	terminal, err := pty.Start(cmd)
	ts.Check(err)
	defer terminal.Close()
	_, _ = io.Copy(ts.Stdout(), terminal) // it ends with an error once ocena has
	_ = cmd.Wait()
}
