package agent

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/config"
	"ocena/internal/testenv"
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

func TestAHungProcessLetsItsOtherSessionsFinish(t *testing.T) {
	t.Parallel()
	a := start(t, subjects["python"].config(t), "")
	begun, _ := a.Open(t.Context(), &ocena.Case{}, ocena.Environment{SessionID: "s"})
	old := a.adapter.(*functionAgent).current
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

func TestOneAtATimePythonStaysOnTheMainThread(t *testing.T) {
	t.Parallel()
	cfg := subjects["python"].config(t)
	cfg.Concurrency = 1
	equal(t, ask(t, start(t, cfg, ""), "thread").Output, "MainThread")
}

func TestLoading(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	testenv.Program(t, "node")
	dir := project(t,
		"app/__init__.py", "", "app/words.py", "word = 'hi'",
		"app/bot.py", "from .words import word\nclass Bot:\n  def reply(self, request): return word\nbot = Bot()",
		"with space/random.py", "import near\ndef answer(request): return near.word", "with space/near.py", "word = 'hi'",
		"os.py", "def answer(request): return 'hi'",
		"common.cjs", "module.exports = { bot: { word: 'hi', reply() { return this.word } } }",
		"default.mjs", "export default async () => 'hi'",
		"missing.py", "import not_installed", "syntax.py", "def answer(:", "quits.py", "import os; print('bye'); os._exit(4)",
		"missing.mjs", "import 'not-installed'",
	)
	for _, cfg := range []config.Agent{
		pythonAt("app/bot.py:bot.reply"), pythonAt("app.bot:bot.reply"), pythonAt("with space/random.py:answer"),
		{Adapter: "python", Target: config.Function("os.py:answer"), Interpreter: []string{"env python3"}},
		nodeAt("common.cjs:bot.reply"), nodeAt("default.mjs:default"),
	} {
		equal(t, ask(t, start(t, cfg, dir), "hello").Output, "hi")
	}
	for want, cfg := range map[string]config.Agent{
		"No module named 'not_installed'": pythonAt("missing.py:answer"),
		"def answer(:":                    pythonAt("syntax.py:answer"),
		"exit status 4":                   pythonAt("quits.py:answer"),
		"no attribute 'anwser'":           pythonAt("app/bot.py:anwser"),
		"there is no file":                pythonAt("absent.py:answer"),
		"not-installed":                   nodeAt("missing.mjs:answer"),
		"its exports are: default":        nodeAt("default.mjs:answer"),
	} {
		_, err := New(t.Context(), cfg, Env{Dir: dir})
		if !errors.Is(err, ErrStart) {
			t.Fatalf("%+v: %v", cfg, err)
		}
		holds(t, err.Error(), want)
	}
}

func TestAnInterpreterThatIsMissingIsNotTheAgentsFault(t *testing.T) {
	_, err := New(t.Context(), config.Agent{Adapter: "node", Target: config.Function("a.mjs:answer"), Interpreter: []string{"no-such-node"}}, Env{})
	equal(t, err != nil && !errors.Is(err, ErrStart), true)
}

func TestTheProjectsVirtualenvIsUsed(t *testing.T) {
	t.Parallel()
	dir := project(t, "backend/src/agent.py", "import sys\ndef answer(request): return sys.prefix")
	env := filepath.Join(dir, "backend", ".venv")
	if out, err := exec.Command(testenv.Program(t, "python3"), "-m", "venv", "--without-pip", env).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	equal(t, ask(t, start(t, pythonAt("backend/src/agent.py:answer"), dir), "hi").Output, env)
}

// installed links what scripts/install-recipes.sh installed into a project.
func installed(t *testing.T, dir, name string) {
	source := filepath.Join(testenv.Root(t), "examples", "recipes", name)
	if !exists(source) {
		testenv.Missing(t, "run scripts/install-recipes.sh first")
	}
	if err := os.Symlink(source, filepath.Join(dir, name)); err != nil {
		t.Fatal(err)
	}
}

func TestTypeScriptOutsideAModulePackage(t *testing.T) {
	t.Parallel()
	dir := project(t, "word.ts", "export enum Word { Hi = 'hi' }", "agent.ts", "import { Word } from './word'\nexport const answer = (): string => Word.Hi")
	installed(t, dir, "node_modules")
	equal(t, ask(t, start(t, nodeAt("agent.ts:answer"), dir), "hello").Output, "hi")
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
