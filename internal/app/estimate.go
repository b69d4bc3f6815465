package app

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"ocena"
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/agent"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/store"
	"ocena/internal/ui/report"
)

// Without a judged run to go by, a good cheap judge is assumed to leave this
// share of the verdicts to the strict one.
const assumedStrictShare = 0.3

// estimateSample bounds how many stored transcripts an estimate reads.
const estimateSample = 200

// Estimate says what the job would probably take, from the agent's last
// finished run. It makes no call and writes nothing.
func (j *Job) Estimate(ctx context.Context) (*report.Estimate, error) {
	e := &report.Estimate{Agent: j.run.Agent, Cases: len(j.cases), Judges: []report.JudgeEstimate{}}
	last, err := j.lastRun(ctx)
	if err != nil {
		return nil, err
	}
	saved := map[string]int{}
	for _, r := range j.saved {
		if r.Role == ocena.Counted && r.Outcome != ocena.Pending {
			saved[r.CaseID]++
		}
	}
	var judged []*ocena.Case
	var verdicts float64
	for i := range j.cases {
		c := &j.cases[i]
		if j.runner.Grader.Skips(c) {
			continue
		}
		trials := c.Repeat - saved[c.ID]
		if e.Trials += trials; j.runner.Recorded == nil {
			e.AgentCalls += trials * expectedTurns(c)
		}
		if n := len(c.Criteria()); n > 0 && j.judges != nil {
			judged, verdicts = append(judged, c), verdicts+float64(trials*n)
		}
	}
	if due, err := j.calibrationDue(ctx); err != nil {
		return nil, err
	} else if due {
		verdicts += float64(len(j.trust.questions))
	}
	strictShare := assumedStrictShare
	if e.AgentCost.Unknown = e.AgentCalls > 0; last != nil {
		e.BasedOn, strictShare = last.ID, j.scale(e, last)
	}
	for i, model := range j.judges {
		calls := verdicts
		if i > 0 {
			calls *= strictShare
		}
		each, err := j.costOfOne(ctx, judge.New(model, nil, j.settings.Prices, nil), judged, last)
		if err != nil {
			return nil, err
		}
		if each.USD *= calls; j.opts.Batch {
			each.USD /= 2
		}
		e.Judges = append(e.Judges, report.JudgeEstimate{Model: model.Model, Calls: int(math.Ceil(calls)), Cost: each})
		e.Cost = e.Cost.Add(each)
	}
	e.Cost = e.Cost.Add(e.AgentCost)
	return e, nil
}

func expectedTurns(c *ocena.Case) int {
	if c.User != nil {
		return cmp.Or(c.User.MaxTurns, agent.DefaultMaxTurns)
	}
	return max(1, len(c.Turns))
}

// lastRun prefers a run that is comparable with the job's. It is nil if there is none.
func (j *Job) lastRun(ctx context.Context) (*summary.Run, error) {
	for _, filter := range []store.Filter{{Like: j.run}, {Agent: j.run.Agent, Kind: store.KindRun}} {
		filter.Finished, filter.Limit = true, 1
		runs, err := j.app.History(ctx, filter)
		if err != nil && !errors.Is(err, project.ErrNoRuns) {
			return nil, err
		}
		if len(runs) > 0 {
			return summary.Read(ctx, runs[0].Run)
		}
	}
	return nil, nil
}

// scale carries the last run's time and the agent's cost over to the estimate,
// and returns the share of verdicts that went to the strict judge.
func (j *Job) scale(e *report.Estimate, last *summary.Run) (strictShare float64) {
	s := last.Summary
	ratio := float64(e.Trials) / float64(max(1, s.Tried()))
	if e.AgentCalls > 0 {
		e.AgentCost = ocena.Cost{USD: s.AgentCost.USD * ratio, Unknown: s.AgentCost.Unknown}
	}
	var slowest time.Duration
	for i := range s.Cases {
		slowest = max(slowest, s.Cases[i].Counted[0].Latency)
	}
	// However few the trials, a run takes as long as its slowest one.
	took := last.FinishedAt.Sub(last.StartedAt)
	e.Seconds = new(max(took.Seconds()*ratio, min(took, slowest).Seconds()))
	if s.Ladder.Cheap.Verdicts == 0 {
		return assumedStrictShare
	}
	return min(1, float64(s.Ladder.Strict.Verdicts)/float64(s.Ladder.Cheap.Verdicts))
}

// costOfOne is the mean price of a verdict, on the last run's answers where
// there are any, and else on the cases' own text.
func (j *Job) costOfOne(ctx context.Context, asked *judge.Judge, cases []*ocena.Case, last *summary.Run) (ocena.Cost, error) {
	var total ocena.Cost
	questions := 0
	for i := 0; i < len(cases); i += 1 + len(cases)/estimateSample {
		c := cases[i]
		transcript := new(ocena.Transcript)
		for _, input := range append(c.Inputs(), "")[:max(1, len(c.Turns))] {
			transcript.Turns = append(transcript.Turns, ocena.Exchange{Input: input, Reply: ocena.Reply{Output: input + c.Expected}})
		}
		if last != nil {
			trials, err := project.Trials(ctx, last.Run, c.ID, 1)
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return total, err
			}
			if err == nil && trials[0].Fault == nil && trials[0].Transcript != nil && len(trials[0].Transcript.Turns) >= len(transcript.Turns) {
				transcript = trials[0].Transcript
			}
		}
		for _, criterion := range c.Criteria() {
			total, questions = total.Add(asked.Estimate(judge.Question{Criterion: criterion, Transcript: transcript}).Cost), questions+1
		}
	}
	total.USD /= float64(max(1, questions))
	return total, nil
}
