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

// Dispatch has other processes carry out tasks, and passes on each one's saved
// result. When starting ends, it starts no more and waits for those under way;
// when ctx ends, it waits for nothing. Its error stops the run, resumably.
type Dispatch func(ctx, starting context.Context, tasks []Task, ended func(*ocena.Result)) error

// OnWorkers answers and grades trials in other processes. The audit stays here,
// and so do batches, since both need all the answers together.
func OnWorkers(dispatch Dispatch) Place { return dispatch }

func (dispatch Dispatch) start(x *execution, wanted iter.Seq[task]) {
	var tasks []Task
	for k := range wanted {
		if k.saved {
			t := x.load(k.c, k.n)
			if t == nil {
				return
			}
			if !awaitsJudges(&t.Result) && !metFatalFault(t) {
				x.report(Ended, &t.Result)
				continue
			}
		}
		tasks = append(tasks, Task{k.c.ID, k.n, k.role, k.saved})
	}
	var unjudged []task
	err := dispatch(x.ctx, x.starting, tasks, func(result *ocena.Result) {
		c := x.caseByID()[result.CaseID]
		if x.Flush != nil && awaitsJudges(result) {
			unjudged = append(unjudged, task{c: c, n: result.N, role: result.Role})
			return
		}
		x.report(Ended, result)
		x.observe(c, result)
	})
	if err != nil {
		x.stop(err)
	}
	for _, k := range unjudged {
		x.revisit(k, func(t *ocena.Trial) { x.judge(k, t) })
	}
}

func awaitsJudges(result *ocena.Result) bool {
	return result.Outcome == ocena.Pending || result.Ungraded()
}

// observe shows the audit a trial that was judged before, or elsewhere.
func (x *execution) observe(c *ocena.Case, result *ocena.Result) {
	if x.audits() && result.Role == ocena.Counted && result.GradedBy != ocena.ByChecks {
		if t := x.load(c, result.N); t != nil {
			x.audit.Observe(t)
		}
	}
}
