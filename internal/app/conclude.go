package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ocena/internal/base/budget"
	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/runner"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

const unknownModel = "unknown"

func (j *Job) rules() gate.Rules {
	rules := gate.Rules{MinPassRate: j.opts.MinPassRate, Baseline: j.opts.Baseline != ""}
	if rules.MinPassRate == nil {
		rules.MinPassRate = j.settings.Gate.MinPassRate
	}
	return rules
}

// conclude reads the run back from its rows, decides the gate, and stores that.
// stopped is why the runner ended early, if it did.
func (j *Job) conclude(ctx context.Context, stopped error) (*summary.Run, error) {
	if err := j.store.Flush(); err != nil {
		return nil, err
	}
	r, err := summary.ReadWith(ctx, j.run, j.cases)
	if err != nil {
		return nil, err
	}
	if stopped == nil && r.Summary.NotRun > 0 {
		stopped = fmt.Errorf("%s left no outcome", plain.Count(r.Summary.NotRun, "planned trial"))
	}
	if err := j.noteModels(r.Summary); err != nil {
		return nil, err
	}
	j.noteCheckout(ctx)
	j.noteBaseline(r.Summary)
	findings := j.believed(r.Summary, j.check)
	j.run.Gate = new(store.Decision)
	if stopped == nil {
		j.run.FinishedAt = j.app.Now()
		j.run.Gate.Exit, j.run.Gate.Reasons = gate.Decide(findings)
	} else if err := j.stop(stopped, findings); err != nil {
		return nil, err
	}
	if err := j.store.Update(ctx, j.run); err != nil {
		return nil, err
	}
	return r, j.models.KeepConcurrency(ctx)
}

// stop decides the gate of a run that ended early, which can fail but never hold.
func (j *Job) stop(why error, findings []gate.Finding) (err error) {
	decision := j.run.Gate
	if decision.Exit, decision.Reasons = gate.Decide(findings); decision.Exit != gate.Fails {
		decision.Exit, decision.Reasons = gate.Undecided, nil
	}
	reason := fmt.Sprintf("the run stopped: %s; `ocena run --resume` goes on", j.app.Secrets().Hide(why.Error()))
	switch {
	case errors.Is(why, context.Canceled):
		decision.Exit, decision.Reasons, reason = gate.Interrupted, nil, "interrupted; `ocena run --resume` goes on"
	case errors.Is(why, runner.ErrFailFast):
		reason = "--fail-fast stopped the run"
	case errors.Is(why, budget.ErrSpent):
		decision.Exit = gate.Undecided
		reason = "the budget is spent; `ocena run --resume` goes on, with no limit unless given a new --budget"
		j.opts.Budget = nil
		j.run.Options = j.opts.Options
	}
	decision.Reasons = append(decision.Reasons, reason)
	return err
}

// noteCheckout keeps a run that may hold another commit's answers from standing
// for its own. A very short run is spared the extra process.
func (j *Job) noteCheckout(ctx context.Context) {
	if j.run.Kind != store.KindRun || j.run.GitSHA == "" || j.runner.Agent == nil || j.app.Now().Sub(j.run.StartedAt) < 200*time.Millisecond {
		return
	}
	if head, err := git.Commit(ctx, j.app.Dir, "HEAD"); err == nil && head != j.run.GitSHA {
		j.run.GitDirty = true
		j.run.Notes = append(j.run.Notes, store.Note{Topic: "commit", Warning: true,
			Text: fmt.Sprintf("the checkout moved to %.7s during the run, so the run is marked dirty and is no baseline for either commit", head)})
	}
}

// noteModels records the exact models that answered, and their prices.
func (j *Job) noteModels(s *summary.Summary) error {
	seen := map[string]bool{}
	for i := range s.Cases {
		for _, r := range s.Cases[i].Counted {
			if r.Model != "" {
				seen[r.Model] = true
			}
		}
	}
	answered := sortedKeys(seen)
	if len(answered) > 0 {
		j.run.AgentModel = strings.Join(answered[:min(len(answered), 5)], ",")
	}
	if j.run.AgentModel == unknownModel && j.run.Kind == store.KindRun {
		j.run.Notes = append(j.run.Notes, store.Note{Topic: "model", Text: "unknown; set AGENT_MODEL, or have the agent report `model`, so that a change of model shows"})
	}
	return j.notePrices(answered)
}
