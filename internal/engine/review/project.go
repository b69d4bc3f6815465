package review

import (
	"time"

	"ocena"
	"ocena/internal/engine/project"
)

// Labels reads the project's labels file. It needs no database.
func Labels(p *project.Project) ([]*Label, error) { return Load(p.Path(project.LabelsFile)) }

// ProjectQuestions are the project's labels, in the wording of these cases.
func ProjectQuestions(p *project.Project, cases []ocena.Case) ([]Question, error) {
	labels, err := Labels(p)
	if len(labels) == 0 {
		return nil, err
	}
	policy, err := p.Redaction()
	if err != nil {
		return nil, err
	}
	return Questions(labels, cases, policy), nil
}

// LastLabelled is the time of the newest label that has one, or zero.
func LastLabelled(labels []*Label) (last time.Time) {
	for _, l := range labels {
		if l.LabelledAt.After(last) {
			last = l.LabelledAt
		}
	}
	return last
}
