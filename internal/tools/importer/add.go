package importer

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/base/strict"
	"ocena/internal/engine/grade"
	"ocena/internal/engine/project"
	"ocena/internal/engine/run"
	"ocena/internal/parts/casefile"
	"ocena/internal/tools/importer/drafts"
)

// AddOptions describe a case that is still to be tried.
type AddOptions struct {
	// Case has the id, and any tags, note, context and checks of the user's own.
	Case ocena.Case
	// Inputs are the user's messages, in order.
	Inputs   []string
	Agent    string
	NoRedact bool
}

// Proposal is a case with suggested checks, and the transcript that they come
// from. Both are redacted.
type Proposal struct {
	Case       ocena.Case        `json:"case"`
	Transcript *ocena.Transcript `json:"transcript"`
	// Failing says which of the user's own checks the transcript fails. Then
	// nothing is suggested, since that would pin the bug.
	Failing []string `json:"failing,omitempty"`
	// Redacted means that the case will send the agent other words than were tried.
	Redacted bool `json:"redacted"`
}

// Propose calls the agent once, and writes nothing.
func Propose(ctx context.Context, p *project.Project, opts AddOptions) (*Proposal, error) {
	policy, err := redaction(p, opts.NoRedact)
	if err != nil {
		return nil, err
	}
	tried := opts.caseToTry()
	// All that can be wrong with the case is found before the agent acts on it.
	checked := tried
	checked.MustMatch = []string{`\S`}
	if err := validateNew(p, &checked); err != nil {
		return nil, err
	}
	trial, err := run.Try(ctx, p, opts.Agent, &tried)
	if err != nil {
		return nil, err
	}

	proposal := &Proposal{Case: opts.Case, Transcript: trial.Transcript}
	scope := policy.Apply(&proposal.Case, proposal.Transcript)
	proposal.Redacted = string(proposal.Case.Context) != string(opts.Case.Context)
	for i, turn := range proposal.Transcript.Turns {
		proposal.Redacted = proposal.Redacted || turn.Input != opts.Inputs[i]
	}
	for _, verdict := range trial.Verdicts {
		// These two are what the suggested checks will settle.
		expected := verdict.Criterion == "max_tool_calls" || verdict.Cause == grade.CauseNoChecks
		if verdict.Outcome != ocena.Pass && !expected {
			proposal.Failing = append(proposal.Failing, scope.Text(verdict.Reason))
		}
	}
	proposal.suggestChecks(scope)
	return proposal, nil
}

// caseToTry has the inputs, and nothing that needs a judge.
func (o AddOptions) caseToTry() ocena.Case {
	c := o.Case
	c.Rubric = nil
	if len(o.Inputs) == 1 {
		c.Input = o.Inputs[0]
		return c
	}
	for _, input := range o.Inputs {
		c.Turns = append(c.Turns, ocena.Turn{Input: input})
	}
	return c
}

// suggestChecks fills in the case's inputs, and the checks of each kind that the user gave none of.
func (p *Proposal) suggestChecks(scope *pii.Scope) {
	own := p.Case.Checks
	drafts.Suggest(&p.Case, nil, p.Transcript, scope)
	suggested := reflect.ValueOf(p.Case.Checks)
	p.Case.Checks = own
	if p.Failing != nil {
		for i := range p.Case.Turns {
			p.Case.Turns[i].Checks = ocena.Checks{}
		}
		return
	}
	checks := reflect.ValueOf(&p.Case.Checks).Elem()
	for i := range checks.NumField() {
		if checks.Field(i).IsZero() {
			checks.Field(i).Set(suggested.Field(i))
		}
	}
}

// validateNew says why the project cannot take c, if it cannot.
func validateNew(p *project.Project, c *ocena.Case) error {
	line, err := casefile.Marshal(c)
	if err != nil {
		return err
	}
	if _, err := ParseCase(p, line); err != nil {
		return err
	}
	cases, err := p.CasesIfAny()
	if err == nil && slices.ContainsFunc(cases, func(other ocena.Case) bool { return other.ID == c.ID }) {
		return fmt.Errorf("a case has the id %s already; choose another", strict.Quote(c.ID))
	}
	return err
}

// ParseCase reads and validates a case that a person wrote as JSON.
func ParseCase(p *project.Project, text []byte) (ocena.Case, error) {
	settings, err := p.Settings()
	if err != nil {
		return ocena.Case{}, err
	}
	return casefile.Parse(text, settings.Defaults)
}

// AddCase appends a valid case with a new id to a file that CaseFile accepts.
func AddCase(p *project.Project, c ocena.Case, to string) error {
	path, err := CaseFile(to)
	if err != nil {
		return err
	}
	if err := validateNew(p, &c); err != nil {
		return err
	}
	return casefile.Append(p.Abs(path), c)
}
