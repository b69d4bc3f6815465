package app

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"ocena"
	"ocena/internal/base/throttle"
)

// RunOptions are how a run is asked for.
type RunOptions struct {
	Choices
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
	Progress func(Event)

	// sharedBudget is one budget for several runs.
	sharedBudget throttle.Budget
}

// Choices are the options that a run keeps, so that it can be resumed.
type Choices struct {
	Agent       string   `json:"agent,omitempty"`
	CaseFiles   []string `json:"case_files,omitempty"`
	Sets        []string `json:"sets,omitempty"`
	Globs       []string `json:"globs,omitempty"`
	IDs         []string `json:"ids,omitempty"`
	Repeat      int      `json:"repeat,omitempty"`
	Answers     string   `json:"answers,omitempty"`
	Regrade     string   `json:"regrade,omitempty"`
	Judge       string   `json:"judge,omitempty"`
	ChecksOnly  bool     `json:"checks_only,omitempty"`
	Batch       bool     `json:"batch,omitempty"`
	Distributed bool     `json:"distributed,omitempty"`
	Crew        Crew     `json:"crew,omitzero"`
	// Baseline is as it was typed. BaselineRuns has, by id, where to find the runs
	// that it then meant.
	Baseline     string            `json:"baseline,omitempty"`
	BaselineRuns map[string]string `json:"baseline_runs,omitempty"`
	// PassedOver is the latest run, if its own baseline stands in for it.
	PassedOver string `json:"passed_over,omitempty"`
	// MinPassRate is in percent, and Budget in US dollars.
	MinPassRate *float64 `json:"min_pass_rate,omitempty"`
	Budget      *float64 `json:"budget,omitempty"`
	// Source identifies where the answers came from: the agent's endpoint, or the
	// content of the recorded answers.
	Source string `json:"source,omitempty"`
	// AgentModel is the model that the settings name.
	AgentModel string `json:"agent_model,omitempty"`
}

// Crew are the options that reach a run's workers, though a resume may change them.
type Crew struct {
	Concurrency int  `json:"concurrency,omitempty"`
	NoCache     bool `json:"no_cache,omitempty"`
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

// label says what sets the run apart from a full one. Runs with one label can be compared.
func (c *Choices) label() string {
	var parts []string
	add := func(wanted bool, words ...string) {
		if wanted {
			parts = append(parts, strings.Join(words, " "))
		}
	}
	add(c.Regrade != "", "regrade")
	for _, file := range c.CaseFiles {
		add(true, "cases", filepath.Base(file))
	}
	add(c.Sets != nil, append([]string{"set"}, c.Sets...)...)
	add(c.Globs != nil, append([]string{"case"}, c.Globs...)...)
	add(c.IDs != nil, "failed")
	add(c.ChecksOnly, "checks only")
	return strings.Join(parts, ", ")
}
