package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"ocena"
	"ocena/internal/base/pii"
	"ocena/internal/engine/project"
	"ocena/internal/tools/importer/drafts"
)

func (a *App) redactionUnless(off bool) (*pii.Policy, error) {
	policy, err := a.Redaction()
	if err == nil && off {
		policy = policy.SecretsOnly()
	}
	return policy, err
}

// writableDrafts makes git ignore the file, and those that go with it, before any exists.
func (a *App) writableDrafts() (drafts.File, error) {
	return drafts.File(a.Path(project.DraftsFile)), errors.Join(a.Ignore(project.DraftsFile), a.Ignore(project.DraftsFile+".*"))
}

// Drafts lists the drafts: import by import, the most interesting of each first.
func (a *App) Drafts() ([]ocena.Case, error) { return drafts.File(a.Path(project.DraftsFile)).List() }

// AddDrafts adds, as they are, the drafts whose ids the project has never had, and returns them.
func (a *App) AddDrafts(ctx context.Context, list ...ocena.Case) ([]ocena.Case, error) {
	cases, err := a.CasesIfAny()
	if err != nil {
		return nil, err
	}
	file, err := a.writableDrafts()
	if err != nil {
		return nil, err
	}
	return file.Add(ctx, cases, list...)
}

// EditDraft replaces a draft with the case that a person wrote as JSON. What
// they wrote is not redacted again, so that they can put in a test account.
func (a *App) EditDraft(ctx context.Context, id string, text []byte) (ocena.Case, error) {
	file, err := a.writableDrafts()
	if err != nil {
		return ocena.Case{}, err
	}
	return file.Edit(ctx, id, text)
}

// DiscardDrafts removes drafts, so that no import brings them back.
func (a *App) DiscardDrafts(ctx context.Context, ids ...string) error {
	file, err := a.writableDrafts()
	if err != nil {
		return err
	}
	return file.Discard(ctx, ids...)
}

// PromoteOptions say where drafts go.
type PromoteOptions struct {
	// To is a case file, from the project folder; empty means evals/cases.jsonl.
	To string
	// AllowLost takes a draft although some assertion of its source did not convert.
	AllowLost bool
	// Tags are added to each case.
	Tags []string
}

// PromoteDrafts appends drafts to the cases, all or none, and returns them as written there.
func (a *App) PromoteDrafts(ctx context.Context, opts PromoteOptions, ids ...string) ([]ocena.Case, error) {
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	path, err := a.CaseFile(opts.To)
	if err != nil {
		return nil, err
	}
	file, err := a.writableDrafts()
	if err != nil {
		return nil, err
	}
	suite := drafts.Suite{Path: a.Abs(path), Defaults: settings.Defaults, Cases: a.CasesIfAny, Tags: opts.Tags}
	return file.Promote(ctx, suite, opts.AllowLost, ids...)
}

// CaseFile is the file that new cases go to, from the project folder. It must
// be one that runs read, or the cases would silently never be tried.
func (a *App) CaseFile(chosen string) (string, error) {
	usual := filepath.Join(project.Folder, "cases.jsonl")
	path := filepath.Clean(cmp.Or(chosen, usual))
	if path != usual && (!strings.HasPrefix(filepath.ToSlash(path), project.Folder+"/cases/") || filepath.Ext(path) != ".jsonl") {
		return "", fmt.Errorf("%s: new cases go to %s, or to a .jsonl file in %s/cases/", chosen, usual, project.Folder)
	}
	return path, nil
}
