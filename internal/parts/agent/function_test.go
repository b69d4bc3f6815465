package agent

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/testenv"
	"ocena/internal/testenv/fakellm"
)

func TestFunctions(t *testing.T) {
	for _, name := range []string{"python", "python async", "node"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := subjects[name].config(t)
			cfg.Env = map[string]string{"FLAVOUR": "mint"}
			a := start(t, cfg, "")
			pid := ask(t, a, "pid").Output

			equal(t, ask(t, a, "noisy").Output, "quiet")
			equal(t, ask(t, a, "environment").Output, "mint None")
			equal(t, asJSON(ask(t, a, "rich").State), `{"total":40.5,"tags":["a"]}`)
			refuse(t, a, "nan", causeException)
			traceback := refuse(t, a, "fail", causeException, "Error: no such order", "refund", "testdata/agent.").Detail
			equal(t, strings.Contains(traceback, "runner") || strings.Contains(traceback, "<string>"), false)
			if name != "node" {
				refuse(t, a, "exit", causeException, "SystemExit")
			}

			equal(t, ask(t, a, "pid").Output, pid)
			equal(t, refuse(t, a, "crash", causeCrashed, "last words").Overload, false)
			equal(t, ask(t, a, "pid").Output != pid, true)
		})
	}
}

func TestASharedProcess(t *testing.T) {
	for _, name := range []string{"python", "python async", "node"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := start(t, sharing(subjects[name].config(t)), "")
			pid := ask(t, a, "pid").Output

			// No call of the eight returns until all have begun.
			var crowd sync.WaitGroup
			for range 8 {
				crowd.Go(func() {
					reply, _ := talk(t.Context(), a, &ocena.Case{}, "meet")
					equal(t, reply.Output, "met")
				})
			}
			crowd.Wait()
			equal(t, ask(t, a, "pid").Output, pid)

			// A conversation must not go on in a process that has forgotten it.
			begun, _ := a.Open(t.Context(), &ocena.Case{}, ocena.Environment{SessionID: "s"})
			equal(t, refuse(t, a, "crash", causeCrashed, "last words").Overload, false)
			equal(t, ask(t, a, "pid").Output != pid, true)
			_, err := begun.Send(t.Context(), ocena.Request{Input: "hi"})
			equal(t, wantFault(t, err, causeCrashed).Overload, true)
		})
	}
}

func sharing(cfg config.Agent) config.Agent {
	cfg.ShareProcess = true
	return cfg
}

func TestAHungSharedProcessLetsItsOtherSessionsFinish(t *testing.T) {
	t.Parallel()
	a := start(t, sharing(subjects["python"].config(t)), "")
	begun, _ := a.Open(t.Context(), &ocena.Case{}, ocena.Environment{SessionID: "s"})
	old := begun.(*session).inner.(*functionSession).process
	pid := ask(t, a, "pid").Output
	a.timeout = 50 * time.Millisecond
	refuse(t, a, "hang", "agent:timeout")
	a.timeout = time.Minute

	equal(t, ask(t, a, "pid").Output != pid, true)
	reply, _ := begun.Send(t.Context(), ocena.Request{Input: "pid"})
	equal(t, reply.Output, pid)
	begun.Close()
	<-old.Exited()
}

func TestPythonStaysOnTheMainThread(t *testing.T) {
	t.Parallel()
	alone := sharing(subjects["python"].config(t))
	alone.Concurrency = 1
	for _, cfg := range []config.Agent{subjects["python"].config(t), subjects["python async"].config(t), alone} {
		equal(t, ask(t, start(t, cfg, ""), "thread").Output, "MainThread")
	}
}

func TestPythonEventLoops(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	dir := project(t, "agent.py", `
import asyncio, pathlib
imported_on = asyncio.get_event_loop()
async def reply(): return "ok"
def current(request): return asyncio.get_event_loop().run_until_complete(reply())
def both(request):
    asyncio.get_event_loop()
    return asyncio.run(reply())
async def same(request): return "ok" if asyncio.get_running_loop() is imported_on else "another loop"
async def leaves_a_task(request):
    asyncio.get_running_loop().call_later(0.01, pathlib.Path("done").touch)
    return "ok"`)
	for _, function := range []string{"current", "both", "same"} {
		for _, cfg := range []config.Agent{pythonAt("agent.py:" + function), sharing(pythonAt("agent.py:" + function))} {
			equal(t, ask(t, start(t, cfg, dir), "first", "second").Output, "ok")
		}
	}
	ask(t, start(t, pythonAt("agent.py:leaves_a_task"), dir), "hi")
	untilThereIs(t, filepath.Join(dir, "done"))
}

func untilThereIs(t *testing.T, path string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !exists(path); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never appeared", path)
		}
	}
}

// together holds so many trials at once, and returns what each was told.
func together(t *testing.T, a ocena.Agent, trials int, inputs func(trial string) []string) []string {
	outputs := make([]string, trials)
	var all sync.WaitGroup
	for i := range trials {
		all.Go(func() {
			reply, err := talk(t.Context(), a, &ocena.Case{}, inputs(strconv.Itoa(i))...)
			if err != nil {
				t.Errorf("%v\n%s", err, detail(err))
			}
			outputs[i] = reply.Output
		})
	}
	all.Wait()
	return outputs
}

func TestTrialsNeverShareAModulesVariables(t *testing.T) {
	// No call returns until three have begun, so in one process their lists would mix.
	files := []string{"agent.py", `
import os, time
calls = []
def answer(request):
    if request["input"] == "report": return ",".join(calls)
    calls.clear()
    calls.append(request["input"])
    open("begun/" + request["input"], "w").close()
    while len(os.listdir("begun")) < 3: time.sleep(0.001)
    return "done"`, "agent.mjs", `
import { readdirSync, writeFileSync } from "node:fs";
const calls = [];
export async function answer({ input }) {
  if (input === "report") return calls.join();
  calls.length = 0;
  calls.push(input);
  writeFileSync("begun/" + input, "");
  while (readdirSync("begun").length < 3) await new Promise((resolve) => setTimeout(resolve, 1));
  return "done";
}`}
	for program, cfg := range map[string]config.Agent{"python3": pythonAt("agent.py:answer"), "node": nodeAt("agent.mjs:answer")} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, program)
			dir := project(t, files...)
			equal(t, os.Mkdir(filepath.Join(dir, "begun"), 0o777), nil)
			outputs := together(t, start(t, cfg, dir), 6, func(trial string) []string { return []string{trial, "report"} })
			equal(t, strings.Join(outputs, " "), "0 1 2 3 4 5")
		})
	}
}

func TestAnAgentThatLocksAFileKeepsOneProcess(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	dir := project(t, "agent.py", `
import fcntl, os, time
lock = open("index", "w")
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError:
    open("refused", "w").close()
    raise
def answer(request):
    while request["input"] == "hang" or not os.path.exists("refused"): time.sleep(0.001)
    return str(os.getpid())`)
	a := start(t, pythonAt("agent.py:answer"), dir)
	pids := together(t, a, 6, func(string) []string { return []string{"pid"} })
	equal(t, len(slices.Compact(pids)), 1)

	// Its successor can start only once a process that hung has let go of the lock.
	expireOnceThereIs(a, "refused")
	refuse(t, a, "hang", "agent:timeout")
	a.withTimeout = context.WithTimeout
	equal(t, ask(t, a, "pid").Output != pids[0], true)
}

func TestWaitingForAProcessIsNotLatency(t *testing.T) {
	t.Parallel()
	a := start(t, subjects["python"].config(t), "")
	pool := a.adapter.(*functionAgent).pool
	pool.update(func() { pool.maxSize = 1 })
	first, err := a.Open(t.Context(), &ocena.Case{}, ocena.Environment{})
	equal(t, err, nil)
	freed := make(chan time.Time, 1)
	time.AfterFunc(100*time.Millisecond, func() {
		freed <- time.Now()
		first.Close()
	})
	latency := time.Duration(ask(t, a, "hi").Latency)
	equal(t, latency <= time.Since(<-freed), true)
}

func TestPydanticAIsRunSync(t *testing.T) {
	t.Parallel()
	// The first requests are answered together, so that connections outlive their trials.
	var requests atomic.Int32
	crowd := make(chan struct{})
	model := fakellm.New(t, func(r fakellm.Request) fakellm.Reply {
		if requests.Add(1) == 3 {
			close(crowd)
		}
		<-crowd
		return fakellm.Reply{Text: r.Prompt()}
	})
	dir := project(t, "agent.py", `
from pydantic_ai import Agent
agent = Agent("openai-chat:small")
def answer(request): return agent.run_sync(request["input"]).output`)
	installed(t, dir, ".venv")
	cfg := pythonAt("agent.py:answer")
	cfg.Env = map[string]string{"OPENAI_BASE_URL": model.Model("openai", "small").BaseURL, "OPENAI_API_KEY": "made-up-key"}
	a := start(t, cfg, dir)
	pool := a.adapter.(*functionAgent).pool
	pool.update(func() { pool.maxSize = 3 })
	for trial, output := range together(t, a, 40, func(trial string) []string { return []string{trial} }) {
		equal(t, output, strconv.Itoa(trial))
	}
}

func TestFunctionsRunInTheCallersTrace(t *testing.T) {
	t.Parallel()
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	dir := project(t, "agent.py", `
from opentelemetry import trace
def answer(request): return format(trace.get_current_span().get_span_context().trace_id, "032x")
async def later(request): return answer(request)`, "agent.mjs", `
import { context, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
context.setGlobalContextManager(new AsyncLocalStorageContextManager());
propagation.setGlobalPropagator(new W3CTraceContextPropagator());
export async function answer() { await null; return trace.getActiveSpan()?.spanContext().traceId ?? "" }`)
	installed(t, dir, ".venv")
	installed(t, dir, "node_modules")
	for _, cfg := range []config.Agent{pythonAt("agent.py:answer"), pythonAt("agent.py:later"), nodeAt("agent.mjs:answer")} {
		a := start(t, cfg, dir)
		reply, err := talkIn(t.Context(), a, &ocena.Case{}, traced("00-"+traceID+"-b7ad6b7169203331-01"), "hi")
		equal(t, err, nil)
		equal(t, reply.Output, traceID)
		equal(t, ask(t, a, "hi").Output != traceID, true)
	}
}

// BenchmarkPython times 1,000 cases in a row, with the process's start and end.
func BenchmarkPython(b *testing.B) {
	const cases = 1000
	testenv.Program(b, "python3")
	dir := project(b, "agent.py", "def answer(request): return request['input']")
	for b.Loop() {
		a := start(b, pythonAt("agent.py:answer"), dir)
		for range cases {
			equal(b, ask(b, a, "hello").Output, "hello")
		}
		a.Close()
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*cases), "ms/case")
}
