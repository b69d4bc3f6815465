package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/base/strict"
)

// TestMain lets the test binary play the programs that ocena starts.
func TestMain(m *testing.M) {
	if role := roles[os.Args[min(1, len(os.Args)-1)]]; role != nil {
		role(os.Args[2:])
		return
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Unsetenv("VIRTUAL_ENV")
	os.Exit(m.Run())
}

var roles = map[string]func(args []string){
	"as-command": func([]string) {
		reply, ok := act(os.Stdin)
		fmt.Print(reply)
		switch {
		case reply == hangs:
			time.Sleep(time.Hour)
		case !ok:
			fmt.Fprintln(os.Stderr, "Traceback:\nno such order")
			os.Exit(3)
		}
	},
	"as-server": func(args []string) {
		probes := 0
		http.HandleFunc("/ready", func(w http.ResponseWriter, _ *http.Request) {
			if probes++; probes < 3 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		})
		http.HandleFunc("/probes", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"output": "%d"}`, probes) })
		http.HandleFunc("/die", func(http.ResponseWriter, *http.Request) {
			fmt.Println("out of memory")
			os.Exit(9)
		})
		http.HandleFunc("/", serveActs)
		fmt.Println(http.ListenAndServe(args[0], nil))
	},
	"as-mcp": func([]string) { _ = orderServer().Run(context.Background(), &mcp.StdioTransport{}) },
	// as-ocena holds an agent open, with a call under way, until it is killed.
	"as-ocena": func(args []string) {
		var cfg config.Agent
		ctx := context.Background()
		documents, _ := strict.ParseYAML([]byte(args[0]))
		_ = documents[0].Decode(&cfg)
		a, err := New(ctx, cfg, Env{})
		if err != nil {
			panic(err)
		}
		s, _ := a.Open(ctx, &ocena.Case{}, ocena.Environment{SessionID: ""})
		reply, _ := s.Send(ctx, ocena.Request{Input: "pid"})
		time.AfterFunc(50*time.Millisecond, func() { fmt.Println(reply.Output) })
		_, _ = s.Send(ctx, ocena.Request{Input: "hang"})
	},
}

func urlAt(address string) config.Agent {
	return config.Agent{Adapter: "url", Target: config.URL(address)}
}

func pythonAt(function string) config.Agent {
	return config.Agent{Adapter: "python", Target: config.Function(function)}
}

func nodeAt(function string) config.Agent {
	return config.Agent{Adapter: "node", Target: config.Function(function)}
}

func self(role string, args ...string) []string {
	path, _ := os.Executable()
	return append([]string{path, role}, args...)
}

// hangs is the start of a reply that never ends.
const hangs = `{"output": "half`

// act is the conformance suite's agent, for url and command.
func act(body io.Reader) (reply string, ok bool) {
	var req ocena.Request
	_ = json.NewDecoder(body).Decode(&req)
	switch req.Input {
	case "tools":
		return `{"output": "done", "tool_calls": [{"name": "lookup", "arguments": {"id": 7}, "result": "found"}], "usage": {"input_tokens": 10, "output_tokens": 2}}`, true
	case "empty":
		req.Input = ""
	case "null":
		return `{"output": null}`, true
	case "malformed":
		return `{"output": "cut sho`, true
	case "deep":
		return `{"output": "deep", "state": ` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`, true
	case "huge":
		return `{"output": "` + strings.Repeat("x", 17<<20) + `"}`, true
	case "fail":
		return `{"output": "no such order"}`, false
	case "hang":
		return hangs, true
	case "pid":
		req.Input = fmt.Sprint(os.Getpid())
	case "which code?":
		req.Input = strings.TrimPrefix(req.Messages[0].Content, "my code is ")
	}
	data, _ := json.Marshal(map[string]string{"output": req.Input})
	return string(data), true
}

func serveActs(w http.ResponseWriter, r *http.Request) {
	reply, ok := act(r.Body)
	if !ok {
		w.WriteHeader(http.StatusInternalServerError)
	}
	framing := "%s"
	if r.URL.Path == "/sse" {
		w.Header().Set("Content-Type", "text/event-stream")
		framing = "data: %s"
	}
	fmt.Fprintf(w, framing, reply)
	if reply == hangs {
		hang(w, r)
	}
}

func hang(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).Flush()
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func start(t testing.TB, cfg config.Agent, dir string) *managed {
	t.Helper()
	a, err := New(t.Context(), cfg, Env{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a.(*managed)
}

// talk is one trial, held as the runner holds it. It returns the last reply.
func talk(ctx context.Context, a ocena.Agent, c *ocena.Case, inputs ...string) (ocena.Reply, error) {
	return talkIn(ctx, a, c, ocena.Environment{SessionID: rand.Text()}, inputs...)
}

// traced is the environment of a trial whose requests carry a traceparent.
func traced(parent string) ocena.Environment {
	return ocena.Environment{Headers: func() map[string]string { return map[string]string{"traceparent": parent} }}
}

func talkIn(ctx context.Context, a ocena.Agent, c *ocena.Case, env ocena.Environment, inputs ...string) (reply ocena.Reply, err error) {
	s, err := a.Open(ctx, c, env)
	if err != nil {
		return reply, err
	}
	defer s.Close()
	req := ocena.Request{Context: c.Context}
	if len(inputs) > 1 {
		req.SessionID = env.SessionID
	}
	for _, req.Input = range inputs {
		if reply, err = s.Send(ctx, req); err != nil {
			break
		}
		req.Messages = append(req.Messages, ocena.Message{Role: "user", Content: req.Input}, ocena.Message{Role: "assistant", Content: reply.Output})
	}
	return reply, err
}

func ask(t testing.TB, a ocena.Agent, inputs ...string) ocena.Reply {
	t.Helper()
	reply, err := talk(t.Context(), a, &ocena.Case{ID: "a-case"}, inputs...)
	if err != nil {
		t.Fatalf("%v\n%s", err, detail(err))
	}
	return reply
}

func refuse(t *testing.T, a ocena.Agent, input, cause string, words ...string) ocena.Fault {
	t.Helper()
	reply, err := talk(t.Context(), a, &ocena.Case{ID: "a-case"}, input)
	if reply.Output != "" {
		t.Errorf("a fault came with the output %.80q", reply.Output)
	}
	return wantFault(t, err, cause, words...)
}

func wantFault(t *testing.T, err error, cause string, words ...string) ocena.Fault {
	t.Helper()
	fault, ok := errors.AsType[*ocena.Fault](err)
	if !ok || fault.Cause != cause {
		t.Fatalf("got %#v, want the fault %s", err, cause)
	}
	holds(t, fault.Message+"\n"+fault.Detail, words...)
	return *fault
}

func holds(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("no %q in:\n%.3000s", word, text)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.500v\nwant %.500v", got, want)
	}
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// project writes files, given as name and text in turn, into a new folder.
func project(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(files[i+1]), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
