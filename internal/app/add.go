package app

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"ocena"
	"ocena/internal/base/strict"
	"ocena/internal/engine/run"
	"ocena/internal/parts/casefile"
	"ocena/internal/tools/importer"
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
func (a *App) Propose(ctx context.Context, opts AddOptions) (*Proposal, error) {
	policy, err := a.Redaction()
	if err != nil {
		return nil, err
	}
	if opts.NoRedact {
		policy = policy.SecretsOnly()
	}
	probe := opts.Case
	probe.Rubric, probe.Expected = nil, ""
	if len(opts.Inputs) == 1 {
		probe.Input = opts.Inputs[0]
	} else {
		for _, input := range opts.Inputs {
			probe.Turns = append(probe.Turns, ocena.Turn{Input: input})
		}
	}
	// All that can be wrong with the case is found before the agent acts on it.
	checked := probe
	checked.MustMatch = []string{`\S`}
	if err := a.admits(&checked); err != nil {
		return nil, err
	}
	trial, err := run.Try(ctx, a.Project, opts.Agent, &probe)
	if err != nil {
		return nil, err
	}

	p := &Proposal{Case: opts.Case, Transcript: trial.Transcript}
	scope := policy.Apply(&p.Case, p.Transcript)
	p.Redacted = string(p.Case.Context) != string(opts.Case.Context)
	for i, turn := range p.Transcript.Turns {
		p.Redacted = p.Redacted || turn.Input != opts.Inputs[i]
	}
	for _, verdict := range trial.Verdicts {
		if verdict.Outcome != ocena.Pass && verdict.Criterion != "max_tool_calls" {
			p.Failing = append(p.Failing, scope.Text(verdict.Reason))
		}
	}
	own := p.Case.Checks
	drafts.Suggest(&p.Case, nil, p.Transcript, scope)
	suggested := p.Case.Checks
	if p.Case.Checks = own; p.Failing != nil {
		for i := range p.Case.Turns {
			p.Case.Turns[i].Checks = ocena.Checks{}
		}
		return p, nil
	}
	// The user's own check of a kind replaces the suggested one.
	to, from := reflect.ValueOf(&p.Case.Checks).Elem(), reflect.ValueOf(suggested)
	for i := range to.NumField() {
		if to.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
	return p, nil
}

// admits says why the project cannot take c, if it cannot.
func (a *App) admits(c *ocena.Case) error {
	line, err := casefile.Marshal(c)
	if err != nil {
		return err
	}
	if _, err := a.ParseCase(line); err != nil {
		return err
	}
	cases, err := a.CasesIfAny()
	if err == nil && slices.ContainsFunc(cases, func(other ocena.Case) bool { return other.ID == c.ID }) {
		return fmt.Errorf("a case has the id %s already; choose another", strict.Quote(c.ID))
	}
	return err
}

// ParseCase reads and validates a case that a person wrote as JSON.
func (a *App) ParseCase(text []byte) (ocena.Case, error) {
	settings, err := a.Settings()
	if err != nil {
		return ocena.Case{}, err
	}
	return casefile.Parse(text, settings.Defaults)
}

// AddCase appends a valid case with a new id to a file that CaseFile accepts.
func (a *App) AddCase(c ocena.Case, to string) error {
	path, err := importer.CaseFile(to)
	if err = cmp.Or(err, a.admits(&c)); err != nil {
		return err
	}
	return casefile.Append(a.Abs(path), c)
}
