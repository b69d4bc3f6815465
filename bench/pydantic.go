package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"ocena/internal/testenv/fakellm"
)

// pydanticAgent is the plainest Pydantic AI agent, and an async one, which is
// safe in a shared process.
const pydanticAgent = `from pydantic_ai import Agent

agent = Agent("openai-chat:small")

def plain(request):
    return agent.run_sync(request["input"]).output

async def awaited(request):
    return (await agent.run(request["input"])).output
`

// pydantic times first runs, which know nothing of the agent's concurrency.
func pydantic() []line {
	const (
		alone  = "60 cases, a 2 s Pydantic AI agent, one trial at a time in each process"
		shared = "the same, async, with `share_process`"
	)
	python := must(filepath.Abs("examples/recipes/.venv/bin/python"))
	if _, err := os.Stat(python); err != nil {
		log.Print("the pydantic row needs scripts/install-recipes.sh")
		return []line{{work: alone}, {work: shared}}
	}
	model := mockJudge(func(r fakellm.Request) fakellm.Reply {
		time.Sleep(2 * time.Second)
		return fakellm.Reply{Text: "You wrote: " + r.Prompt() + " I sent a refund."}
	}).Model("openai", "small")
	measure := func(function string, share bool) usage {
		p := newProject(60, "", "")
		check(os.WriteFile(filepath.Join(p.dir, "agent.py"), []byte(pydanticAgent), 0o644))
		p.write("evals/ocena.yaml", object{"agents": object{"main": object{
			"python": "agent.py:" + function, "interpreter": []string{python}, "share_process": share,
			"env": object{"OPENAI_BASE_URL": model.BaseURL, "OPENAI_API_KEY": "made-up-key"},
		}}})
		// As in a container, nothing is left compiled for the next run.
		p.env = append(p.env, "PYTHONDONTWRITEBYTECODE=1")
		return p.pass(p.time)
	}
	pool := median(3, func() usage { return measure("plain", false) })
	one := median(3, func() usage { return measure("awaited", true) })
	return []line{
		{alone, pool.String(), "", pool.String(), "at most 15 s", pool.wall <= 15*time.Second},
		{shared, one.String(), "the default: " + pool.String(), fmt.Sprintf("%.2fx the time", one.over(pool)), "faster", one.wall < pool.wall},
	}
}
