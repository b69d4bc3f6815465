package agent

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/config"
)

func TestSetupAndStateSurroundEachTrial(t *testing.T) {
	a := start(t, config.Agent{
		Setup:   []string{`echo "$OCENA_CASE_ID" > "$OCENA_SESSION_ID"`},
		Adapter: "command", Target: config.Command{`echo turn >> "$OCENA_SESSION_ID"; echo '{"output": "ok", "state": "as the agent claims"}'`},
		State: []string{`printf '"%s"' "$(tr '\n' , < "$OCENA_SESSION_ID")"`},
	}, t.TempDir())
	for _, inputs := range [][]string{{"a"}, {"a", "b"}} {
		reply := ask(t, a, inputs...)
		equal(t, string(reply.StateBefore), `"a-case,`+strings.Repeat("turn,", len(inputs)-1)+`"`)
		equal(t, string(reply.State), `"a-case,`+strings.Repeat("turn,", len(inputs))+`"`)
	}
}

func TestSetupAndStateFaults(t *testing.T) {
	address := serve(t, mirror)
	with := func(cfg config.Agent) *managed {
		cfg.Adapter, cfg.Target = "url", config.URL(address)
		return start(t, cfg, t.TempDir())
	}
	refuse(t, with(config.Agent{Setup: []string{"echo no table >&2; exit 1"}}), "hi", "agent:setup", "no table")
	refuse(t, with(config.Agent{State: []string{"echo 3 rows"}}), "hi", "agent:state", "not JSON", "3 rows")
	refuse(t, with(config.Agent{State: []string{"true"}}), "hi", "agent:state")

	// The agent has acted, so a failure after its turn must not have it sent again.
	equal(t, refuse(t, with(config.Agent{State: []string{"mkdir once && echo {}"}}), "hi", "agent:state").Unsent, false)

	hung := with(config.Agent{Setup: []string{"touch begun; sleep 3600"}})
	expireOnceThereIs(hung, "begun")
	refuse(t, hung, "hi", "agent:setup", "did not end in 2m0s")
}

// expireOnceThereIs makes a's timeout run out when a file appears, and not by the clock.
func expireOnceThereIs(a *managed, file string) {
	a.withTimeout = func(parent context.Context, _ time.Duration) (context.Context, context.CancelFunc) {
		ctx, expire := context.WithCancel(parent)
		go func() {
			for ctx.Err() == nil && !exists(filepath.Join(a.env.Dir, file)) {
				time.Sleep(time.Millisecond)
			}
			expire()
		}()
		return ctx, expire
	}
}

func TestATrialsCommandsRunInItsEnvironment(t *testing.T) {
	project := t.TempDir()
	a := start(t, config.Agent{
		Adapter: "command", Target: config.Command{`printf '{"output": "%s %s %s"}' "$(cat note)" "$SHADE" "$OCENA_SESSION_ID"`},
		Setup: []string{`echo "$SHADE" > note`},
		Env:   map[string]string{"SHADE": "plain"},
	}, project)
	trial := ocena.Environment{SessionID: "s1", Vars: []string{"SHADE=teal"}}
	reply, err := talkIn(t.Context(), a, &ocena.Case{}, trial, "hi")
	equal(t, err, nil)
	equal(t, reply.Output, "teal teal s1")
	equal(t, exists(filepath.Join(project, "note")), true)
}

func TestLatencyLeavesOutSetupAndState(t *testing.T) {
	t.Parallel()
	const pause = 100 * time.Millisecond
	a := start(t, config.Agent{Adapter: "url", Target: config.URL(serve(t, mirror)), Setup: []string{"sleep 0.1"}, State: []string{"sleep 0.1; echo {}"}}, "")
	begun := time.Now()
	latency := time.Duration(ask(t, a, "hi").Latency)
	equal(t, latency <= time.Since(begun)-3*pause, true)
}

func TestInitialStateAndModelAreFallbacks(t *testing.T) {
	cfg := config.Agent{Adapter: "url", Target: config.URL(serve(t, mirror)), InitialState: json.RawMessage(`{}`), Model: "from-settings"}
	a := start(t, cfg, "")
	equal(t, string(ask(t, a, "a").StateBefore), `{}`)
	equal(t, string(ask(t, a, "a", "b").StateBefore), ``)
	equal(t, ask(t, a, "a").Model, "from-settings")

	cfg.Target = config.URL(answering(t, "", `{"output": "", "state_before": [1], "model": "from-reply", "latency": "1h"}`))
	reply := ask(t, start(t, cfg, ""), "a")
	equal(t, string(reply.StateBefore)+reply.Model, `[1]from-reply`)
	equal(t, time.Duration(reply.Latency) < time.Hour, true)
}

func TestCommand(t *testing.T) {
	dir := project(t, "agent.sh", "#!/bin/sh\necho noise >&2\nprintf '{\"output\": \"%s %s %s\"}' \"$A\" \"$B\" \"$TRACEPARENT\"")
	a, err := New(t.Context(), config.Agent{Adapter: "command", Target: config.Command{"./agent.sh"}, Env: map[string]string{"A": "settings"}}, Env{Dir: dir, Vars: []string{"A=caller", "B=caller"}})
	equal(t, err, nil)
	reply, _ := talkIn(t.Context(), a, &ocena.Case{}, traced("00-1"), strings.Repeat("unread ", 100_000))
	equal(t, reply.Output, "settings caller 00-1")

	equal(t, refuse(t, start(t, config.Agent{Adapter: "command", Target: config.Command{"./absent"}}, dir), "hi", causeStart).Fatal, true)
	refuse(t, start(t, config.Agent{Adapter: "command", Target: config.Command{"true"}}, dir), "hi", "agent:no_output")
	refuse(t, start(t, config.Agent{Adapter: "command", Target: config.Command{`echo loading; echo '{"output": "hi"}'`}}, dir), "hi", "agent:malformed", "loading", "stderr")
}

func TestSharedStateRunsOneAtATime(t *testing.T) {
	reset := []string{"./reset"}
	equal(t, Concurrency(urlAt("http://localhost")), 0)
	equal(t, Concurrency(config.Agent{Adapter: "url", Target: config.URL("http://localhost"), Setup: reset}), 1)
	equal(t, Concurrency(config.Agent{Adapter: "python", Target: config.Function("a.py:f"), State: reset}), 1)
	equal(t, Concurrency(config.Agent{Adapter: "python", Target: config.Function("a.py:f"), State: reset, Concurrency: 6}), 6)
}

func TestEndpointsDifferAndHoldNoSecret(t *testing.T) {
	seen := map[string]bool{}
	for _, cfg := range []config.Agent{
		urlAt("https://me:secret@agent.test/secret?key=secret"), urlAt("https://agent.test/other"),
		{Adapter: "command", Target: config.Command{"./agent", "--key=secret"}}, pythonAt("a.py:f"), nodeAt("a.mjs:f"),
		{Adapter: "chat", Target: &config.Chat{Model: config.Model{Model: "m", BaseURL: "https://secret@model.test", APIKey: "secret"}}},
	} {
		key := Endpoint(cfg)
		if strings.Contains(key, "secret") || seen[key] {
			t.Errorf("%+v has the endpoint %q", cfg, key)
		}
		seen[key] = true
	}
	equal(t, Endpoint(urlAt("http://a.test/chat?key=1")), Endpoint(urlAt("http://a.test/chat?key=2")))
}
