package app

import (
	"fmt"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/parts/agent"
)

// useAnswers makes the job grade recorded transcripts.
func (j *Job) useAnswers(all []ocena.Case) error {
	answers, err := agent.OpenAnswers(j.app.Abs(j.opts.Answers))
	if err != nil {
		return err
	}
	j.closers = append(j.closers, answers.Close)
	j.opts.Source = answers.Digest()
	for i := range j.cases {
		// A case with no line still has a trial, which is an error.
		j.cases[i].Repeat = max(1, answers.Count(j.cases[i].ID))
	}
	known := make(map[string]bool, len(all))
	for i := range all {
		known[all[i].ID] = true
	}
	var strays []string
	for _, id := range answers.IDs() {
		if !known[id] {
			strays = append(strays, id)
		}
	}
	if strays != nil {
		j.app.Warn(fmt.Sprintf("%s has answers for %s that no case has, and they are not graded: %s",
			j.opts.Answers, plain.Count(len(strays), "id"), plain.List(strays)))
	}
	j.runner.Recorded = func(c *ocena.Case, n int) (*ocena.Trial, error) {
		transcript, err := answers.Transcript(c.ID, n)
		if err != nil {
			return nil, err
		}
		if inputs := c.Inputs(); len(transcript.Turns) == 1 && transcript.Turns[0].Input == "" && len(inputs) > 0 {
			transcript.Turns[0].Input = inputs[0]
		}
		return &ocena.Trial{Transcript: transcript}, nil
	}
	return nil
}
