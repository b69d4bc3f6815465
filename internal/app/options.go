package app

import (
	"errors"
	"fmt"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/parts/store"
)

// RunOptions are how a run is asked for.
type RunOptions struct {
	store.Options
	// Resume goes on with a stored run: the one that ResumeRun names, or the newest
	// that has something left to do.
	Resume    bool
	ResumeRun string
	// Failed selects the cases that did not pass in the last run.
	Failed bool
	// DryRun prepares a job only to estimate it, so nothing is written.
	DryRun bool

	Concurrency int
	FailFast    bool
	NoCache     bool
	// Here resumes a distributed run in this process.
	Here bool
	// WorkerWait is how long a distributed run goes without a worker.
	WorkerWait time.Duration
	// Progress is called from many goroutines.
	Progress Events

	// sharedBudget is one budget for several runs.
	sharedBudget *budget.Budget
}

func (o *RunOptions) validate() error {
	var problems []error
	refuse := func(wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	refuse(o.Repeat < 0 || o.Repeat > ocena.MaxTrials, "--repeat is %d; it must be from 1 to %d", o.Repeat, ocena.MaxTrials)
	refuse(o.Concurrency < 0, "--concurrency is %d; it must be 1 or more", o.Concurrency)
	refuse(o.Budget != nil && !(*o.Budget >= 0), "--budget must be a sum of US dollars, such as 0.50")
	refuse(o.Answers != "" && o.Repeat > 0, "--repeat does not go with --answers: the lines with one id are that case's trials")
	refuse(o.Answers != "" && o.Agent != "", "--agent does not go with --answers, which calls no agent")
	refuse(o.ChecksOnly && o.Judge != "", "--judge does not go with --checks-only, which calls no judge")
	refuse(o.Resume && o.Failed, "--failed does not go with --resume, which keeps the run's own cases")
	return errors.Join(problems...)
}
