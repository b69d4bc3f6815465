package runner

import (
	"context"
	"iter"

	"ocena"
)

// Task is one trial for another process to Try.
type Task struct {
	CaseID string     `json:"case"`
	N      int        `json:"trial"`
	Role   ocena.Role `json:"role,omitempty"`
	// Resumed means that the trial was left unfinished, perhaps as an error
	// that is now to be replaced.
	Resumed bool `json:"resumed,omitempty"`
}

// Elsewhere has other processes carry out tasks, and passes on each one's saved
// result. When going ends, it starts no more and waits for those under way; when
// ctx ends, it waits for nothing. Its error stops the run, resumably.
type Elsewhere func(ctx, going context.Context, tasks []Task, ended func(*ocena.Result)) error

// handOver is carryOut for a run whose trials are made Elsewhere. The audit
// stays here, and so do batches, since both need all the answers together.
func (x *run) handOver(jobs iter.Seq[job]) {
	var tasks []Task
	for j := range jobs {
		if j.saved {
			t := x.load(j.c, j.n)
			if t == nil {
				return
			}
			if !awaitsJudges(&t.Result) && (t.Fault == nil || !t.Fault.Fatal) {
				x.report(Ended, &t.Result)
				continue
			}
		}
		tasks = append(tasks, Task{j.c.ID, j.n, j.role, j.saved})
	}
	var unjudged []job
	err := x.Elsewhere(x.ctx, x.going, tasks, func(result *ocena.Result) {
		c := x.ledger.find(result.CaseID)
		if x.Flush != nil && awaitsJudges(result) {
			unjudged = append(unjudged, job{c: c, n: result.N, role: result.Role})
			return
		}
		x.report(Ended, result)
		x.observe(c, result)
	})
	if err != nil {
		x.stop(err)
	}
	for _, j := range unjudged {
		x.revisit(j, func(t *ocena.Trial) { x.judge(j, t) })
	}
	x.pool.wait()
	x.finishJudging()
}

func awaitsJudges(result *ocena.Result) bool {
	return result.Outcome == ocena.Pending || result.Ungraded()
}

// observe shows the audit a trial that was judged before, or elsewhere.
func (x *run) observe(c *ocena.Case, result *ocena.Result) {
	if x.audits() && result.Role == ocena.Counted && result.GradedBy != ocena.ByChecks {
		if t := x.load(c, result.N); t != nil {
			x.audit.Observe(t)
		}
	}
}
