//go:build unix

package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"ocena/internal/testenv/fakellm"
)

func TestTheCacheFollowsTheModelThatIsServed(t *testing.T) {
	// In each answer, MODEL is what the server has loaded and NOW changes with every request.
	for name, server := range map[string]struct{ route, answer string }{
		"Ollama":    {"/api/tags", `{"models": [{"name": "other:latest", "digest": "NOW"}, {"name": "local:latest", "digest": "MODEL"}]}`},
		"llama.cpp": {"/v1/models", `{"data": [{"id": "MODEL.gguf", "created": NOW}]}`},
		"an alias":  {"/v1/models", `{"data": [{"id": "local", "created": NOW, "meta": {"size": "MODEL"}}]}`},
		"vLLM":      {"/v1/models", `{"data": [{"id": "other"}, {"id": "local", "root": "/weights/MODEL", "permission": [{"id": NOW}]}]}`},
		"silent":    {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var loaded atomic.Value
			var requests atomic.Int32
			silent := server.route == ""
			judge := fakellm.New(t, func(fakellm.Request) fakellm.Reply {
				reply := fakellm.Pass()
				if loaded.Load() == "harsh" {
					reply = fakellm.Fail("it is curt")
				}
				if silent {
					reply.Model = loaded.Load().(string)
				}
				return reply
			})
			routes := map[string]http.HandlerFunc{}
			if !silent {
				routes["GET "+server.route] = func(w http.ResponseWriter, _ *http.Request) {
					filled := strings.NewReplacer("MODEL", loaded.Load().(string), "NOW", fmt.Sprint(requests.Add(1)))
					fmt.Fprint(w, filled.Replace(server.answer))
				}
			}
			m := newSolo(t)
			m.write("evals/ocena.yaml", "judges: {only: {model: local, base_url: '"+judge.Beside(t, routes)+"'}}")
			m.cases(3, `"rubric": "Is polite."`)
			run := func(flags string, code, calls int) {
				t.Helper()
				before := judge.Calls()
				m.start("run " + flags).exits(code)
				if got := judge.Calls() - before; got != calls {
					t.Errorf("the judge was called %d times, want %d", got, calls)
				}
			}

			loaded.Store("lenient")
			run("", 0, 3)
			run("", 0, 0)
			loaded.Store("harsh")
			if silent { // it gives itself away only in a reply
				m.cases(4, `"rubric": "Is polite."`)
				run("--case c3", 1, 1)
			}
			run("", 1, 3)
			run("", 1, 0)
		})
	}
}
