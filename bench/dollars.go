package main

import (
	"fmt"

	"ocena"
)

func dollars() []line {
	agent, judge := mockAgent(false, takes(0)), mockJudge(goodCheapJudge())
	fresh := func() *project { return newProject(1000, agent, judge.URL) }
	spend := func(p *project, flags ...string) float64 {
		_, stored := p.run(p.time, flags...)
		if stored.errors > 0 {
			check(fmt.Errorf("%s: %d answers were not judged", p.dir, stored.errors))
		}
		return stored.usd
	}
	strict := spend(fresh(), "--judge", "strict")
	share := func(work string, usd float64, target string, met bool) line {
		return line{work, ocena.Cost{USD: usd}.String(), "strict only: " + ocena.Cost{USD: strict}.String(), fmt.Sprintf("%.1f%% of the dollars", 100*usd/strict), target, met}
	}

	p := fresh()
	ladder, batched := spend(p), spend(fresh(), "--batch")
	calls := judge.Calls()
	again := spend(p)
	return []line{
		share("judging 1,000 answers with the ladder", ladder, "a third", 3*ladder <= strict),
		share("the same with `--batch`", batched, "a sixth", 6*batched <= strict),
		share("the same answers again", again, "nothing", again == 0 && judge.Calls() == calls),
	}
}
