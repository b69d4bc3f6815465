package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"ocena/internal/base/jq"
	"ocena/internal/testenv/fakellm"
)

func init() {
	commands["agent"], commands["models"], commands["calls"], commands["until"] = agentServer, modelServer, calls, until
}

// servers are one script's fakes.
type servers struct {
	agentCalls atomic.Int64
	models     *fakellm.Server
	// seen is each count as the last `calls` left it.
	seen map[string]int
}

var serversByScript sync.Map

func serversOf(ts *testscript.TestScript) *servers {
	s, _ := serversByScript.LoadOrStore(ts, &servers{seen: map[string]int{}})
	return s.(*servers)
}

// evaluate runs the jq program in a file, which is read afresh so that a script
// can change it, and decodes its one result.
func evaluate(path string, input any, into any) error {
	program, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	compiled, err := jq.Compile(string(program))
	if err != nil {
		return err
	}
	values, err := compiled.Run(context.Background(), input)
	if err != nil {
		return err
	}
	encoded, _ := json.Marshal(values[0])
	return json.Unmarshal(encoded, into)
}

// agent FILE serves an agent on $AGENT_URL. The file is a jq program from the
// request, with .n (calls so far, from 1), .nth (those with this input) and .auth
// added, to the reply. In the reply, status sets the HTTP status, sleep waits that many seconds, and hang
// never answers.
func agentServer(ts *testscript.TestScript, _ bool, args []string) {
	path, counted := ts.MkAbs(args[0]), serversOf(ts)
	var byInput sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request, reply map[string]any
		body, _ := io.ReadAll(r.Body)
		if json.Unmarshal(body, &request) != nil {
			return
		}
		request["n"], request["auth"] = int(counted.agentCalls.Add(1)), r.Header.Get("Authorization")
		nth, _ := byInput.LoadOrStore(request["input"], new(atomic.Int64))
		request["nth"] = int(nth.(*atomic.Int64).Add(1))
		if err := evaluate(path, request, &reply); err != nil {
			http.Error(w, err.Error(), http.StatusTeapot)
			return
		}
		if reply["hang"] == true {
			<-r.Context().Done()
			return
		}
		if seconds, ok := reply["sleep"].(float64); ok {
			time.Sleep(time.Duration(seconds * float64(time.Second)))
		}
		w.Header().Set("Content-Type", "application/json")
		if status, ok := reply["status"].(float64); ok {
			w.WriteHeader(int(status))
		}
		_ = json.NewEncoder(w).Encode(reply)
	}))
	ts.Defer(func() { server.CloseClientConnections(); server.Close() })
	ts.Setenv("AGENT_URL", server.URL)
}

// models FILE serves both vendors' APIs on $MODELS_URL, and points their
// variables at it. The file is a jq program from {model, system, prompt, body, n,
// nth (of this model), batched} to {verdict, confidence, reason}, or to fields of a fakellm.Reply.
func modelServer(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	var byModel sync.Map
	server := fakellm.New(ts.Value("t").(*testing.T), func(r fakellm.Request) fakellm.Reply {
		reply := struct {
			fakellm.Reply
			Verdict, Confidence, Reason string
		}{Confidence: "high", Reason: "as scripted"}
		input := map[string]any{"model": r.Model, "system": r.System, "prompt": r.Prompt(), "n": r.N, "batched": r.Batched}
		input["body"], _ = jq.Decode(r.Body)
		nth, _ := byModel.LoadOrStore(r.Model, new(atomic.Int64))
		input["nth"] = int(nth.(*atomic.Int64).Add(1))
		if err := evaluate(path, input, &reply); err != nil {
			return fakellm.Reply{Status: http.StatusBadRequest, Text: err.Error()}
		}
		if reply.Verdict != "" {
			reply.Text = fakellm.Verdict(reply.Verdict, reply.Confidence, reply.Reason).Text
		}
		return reply.Reply
	})
	serversOf(ts).models = server
	ts.Setenv("MODELS_URL", server.URL)
	for _, vendor := range []string{"ANTHROPIC", "OPENAI"} {
		ts.Setenv(vendor+"_BASE_URL", server.URL)
		ts.Setenv(vendor+"_API_KEY", fakellm.Key)
	}
}

func (s *servers) count(who string) int {
	if who == "agent" {
		return int(s.agentCalls.Load())
	}
	return s.models.Calls(who)
}

// calls agent|MODEL N requires that many calls since the last `calls` about the same one. N may be "any".
func calls(ts *testscript.TestScript, _ bool, args []string) {
	s, who := serversOf(ts), args[0]
	now := s.count(who)
	if got := strconv.Itoa(now - s.seen[who]); got != args[1] && args[1] != "any" {
		ts.Fatalf("%s had %s calls, want %s", who, got, args[1])
	}
	s.seen[who] = now
}

// until COMMAND... repeats a command until it succeeds, for up to a minute.
func until(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); ts.Exec(args[0], args[1:]...) != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("%v never succeeded", args)
		}
	}
}
