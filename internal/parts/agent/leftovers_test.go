package agent

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ocena/internal/base/config"
	"ocena/internal/parts/observe"
	"ocena/internal/testenv"
)

// Each way to leave work running calls the server twice, one call after the other.
const (
	pythonLeftovers = `
import asyncio, concurrent.futures, os, queue, threading, time, urllib.request
pool = concurrent.futures.ThreadPoolExecutor()
jobs = queue.Queue()
def serve():
    while True: jobs.get()()
def work():
    for _ in range(2): urllib.request.urlopen(os.environ["SERVER"]).read()
async def later():
    await asyncio.sleep(0.05)
    await asyncio.to_thread(work)
def timer(request): threading.Timer(0.05, work).start(); return "ok"
def pooled(request): pool.submit(work); return "ok"
def queued(request): threading.Thread(target=serve).start(); jobs.put(work); return "ok"
async def task(request): asyncio.ensure_future(later()); return "ok"
def plain_task(request): asyncio.get_event_loop().create_task(later()); return "ok"
def forever(request):
    if request["input"] == "first": threading.Thread(target=time.sleep, args=[3600]).start()
    return "ok"`
	httpxLeftovers = `
import anyio, asyncio, httpx, os
client = httpx.AsyncClient()
async def later():
    await anyio.to_thread.run_sync(httpx.get, os.environ["SERVER"])
    await client.get(os.environ["SERVER"])
async def answer(request):
    await anyio.to_thread.run_sync(os.getpid)
    asyncio.ensure_future(later())
    return "ok"`
	nodeLeftovers = `
import http from "node:http";
import { readFile } from "node:fs/promises";
const poll = () => setTimeout(poll, 5);
poll();
const get = async () => (await fetch(process.env.SERVER)).text();
const work = () => get().then(get);
const agent = new http.Agent({ keepAlive: true });
const old = (then) => http.get(process.env.SERVER, { agent }, (response) => response.resume().on("end", then));
export const timer = () => { setTimeout(work, 50); setTimeout(() => {}, 3600000); console.log("set"); return "ok" };
export const promise = () => { readFile("agent.mjs").then(work); return "ok" };
export const request = () => { old(() => old(() => {})); return "ok" };
export const forever = ({ input }) => { if (input === "first") setInterval(() => {}, 10); return "ok" };`
)

// fullWait is what a runner waits for work that does not end.
const fullWait = 2 * time.Second

func startObserved(t *testing.T, target, server string) *managed {
	dir := project(t, "agent.py", pythonLeftovers, "client.py", httpxLeftovers, "agent.mjs", nodeLeftovers)
	var cfg config.Agent
	switch {
	case strings.HasPrefix(target, "agent.mjs"):
		testenv.Program(t, "node")
		cfg = nodeAt(target)
	case strings.HasPrefix(target, "client.py"):
		installed(t, dir, ".venv")
		cfg = pythonAt(target)
		cfg.Interpreter = []string{filepath.Join(dir, ".venv", "bin", "python")}
	default:
		testenv.Program(t, "python3")
		cfg = pythonAt(target)
	}
	cfg.Observe = true
	cfg.Env = map[string]string{"SERVER": server, "no_proxy": "127.0.0.1"}
	a, err := New(t.Context(), cfg, Env{Dir: dir, Observe: &observe.Options{}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a.(*managed)
}

// waitFor is how long a trial took beyond the agent's latency.
func waitFor(t *testing.T, a *managed, input string) time.Duration {
	begun := time.Now()
	reply := ask(t, a, input)
	equal(t, reply.Output, "ok")
	return time.Since(begun) - time.Duration(reply.Latency)
}

func TestAnObservedCallEndsWithWhatItLeftRunning(t *testing.T) {
	for _, target := range []string{
		"agent.py:timer", "agent.py:pooled", "agent.py:queued", "agent.py:task", "agent.py:plain_task", "client.py:answer",
		"agent.mjs:timer", "agent.mjs:promise", "agent.mjs:request",
	} {
		t.Run(target, func(t *testing.T) {
			var served atomic.Int32
			a := startObserved(t, target, serve(t, func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(20 * time.Millisecond)
				served.Add(1)
				_, _ = io.WriteString(w, "done")
			}))
			for trial := range int32(3) {
				waited := waitFor(t, a, "hi")
				if served.Load() != 2*(trial+1) || waited >= fullWait {
					t.Fatalf("trial %d: %d calls in all, after a wait of %s", trial+1, served.Load(), waited)
				}
			}
		})
	}
}

func TestWorkThatDoesNotEndIsWaitedForOnceAndIsNoTimeout(t *testing.T) {
	for _, target := range []string{"agent.py:forever", "agent.mjs:forever"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			a := startObserved(t, target, "")
			a.timeout = fullWait - 200*time.Millisecond
			first := waitFor(t, a, "first")
			second := waitFor(t, a, "second")
			if first < fullWait/2 || second >= fullWait {
				t.Errorf("waited %s and then %s", first, second)
			}
		})
	}
}
