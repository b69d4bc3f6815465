package app

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ocena"
	"ocena/internal/engine/project"
	"ocena/internal/parts/casefile"
	"ocena/internal/tools/importer/promptfoo"
)

// PromptfooImport says what became of a config. Paths are from the project folder.
type PromptfooImport struct {
	// Cases and Drafts are the ids that were added. Known were there already,
	// and Differing are those of them that the config now words differently.
	Cases      []string         `json:"cases"`
	Drafts     []string         `json:"drafts"`
	Known      int              `json:"known"`
	Differing  []string         `json:"differing"`
	CaseFile   string           `json:"case_file"`
	DraftFile  string           `json:"draft_file"`
	Assertions promptfoo.Tally  `json:"assertions"`
	Listed     []promptfoo.Item `json:"listed"`
	// Agents is the section of the settings that the providers come to.
	// Settings is "written", "present", "kept" if it is left to be added by hand, or "none".
	Agents   string `json:"agents"`
	Settings string `json:"settings"`
}

// ImportPromptfoo adds a config's tests as cases and drafts, and its providers
// as agents. It overwrites nothing that a person wrote.
func (a *App) ImportPromptfoo(ctx context.Context, path string) (*PromptfooImport, error) {
	conversion, err := promptfoo.Convert(a.Abs(a.Rel(path)), func(path string) string { return filepath.ToSlash(a.Rel(path)) })
	if err != nil {
		return nil, err
	}
	r := &PromptfooImport{Cases: []string{}, Drafts: []string{}, Differing: []string{}, CaseFile: project.Folder + "/cases/promptfoo.jsonl", DraftFile: project.Folder + "/" + project.DraftsFile,
		Assertions: conversion.Assertions, Listed: append([]promptfoo.Item{}, conversion.Listed...), Agents: conversion.Agents}
	cases, casesErr := a.CasesIfAny()
	drafts, err := a.Drafts()
	if err := errors.Join(casesErr, err); err != nil {
		return nil, err
	}
	known := map[string]string{}
	for _, c := range slices.Concat(drafts, cases) {
		c.Defaults = nil
		known[c.ID] = c.Hash()
	}
	fresh := func(all []ocena.Case) (kept []ocena.Case, err error) {
		for i := range all {
			// Read back, a case is both validated and spelt as the known ones are.
			line, err := casefile.Marshal(&all[i])
			if err != nil {
				return nil, err
			}
			c, err := casefile.Parse(line, nil, casefile.AllowNoChecks)
			if err != nil {
				return nil, errors.New("the test at " + all[i].Source.Ref + " makes no valid case: " + err.Error())
			}
			if hash, exists := known[c.ID]; !exists {
				kept = append(kept, all[i])
			} else if hash != c.Hash() {
				r.Differing = append(r.Differing, c.ID)
			}
		}
		return kept, nil
	}
	cases, casesErr = fresh(conversion.Cases)
	drafts, err = fresh(conversion.Drafts)
	if err := errors.Join(casesErr, err); err != nil {
		return nil, err
	}
	if drafts != nil {
		if drafts, err = a.AddDrafts(ctx, drafts...); err != nil {
			return nil, err
		}
	}
	if err := casefile.Append(a.Abs(r.CaseFile), cases...); err != nil {
		return nil, err
	}
	for i := range cases {
		r.Cases = append(r.Cases, cases[i].ID)
	}
	for i := range drafts {
		r.Drafts = append(r.Drafts, drafts[i].ID)
	}
	r.Known = len(conversion.Cases) + len(conversion.Drafts) - len(cases) - len(drafts)
	r.Settings, err = a.adoptAgents(ctx, conversion)
	return r, err
}

// adoptAgents writes the settings if there are none, or only init's own.
func (a *App) adoptAgents(ctx context.Context, conversion *promptfoo.Conversion) (string, error) {
	if conversion.System != "" {
		if err := CreateFile(a.Abs(conversion.SystemFile), []byte(conversion.System), 0o666); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	if conversion.Agents == "" {
		return "none", nil
	}
	blank, err := starterSettings(InitOptions{}, a.likelyPrompts(ctx))
	if err != nil {
		return "", err
	}
	head, rest, _ := bytes.Cut(blank, []byte("agents:\n"))
	_, tail, _ := bytes.Cut(rest, []byte("\n\n"))
	settings, _ := a.Settings() // the cases could not have been read otherwise
	path := settings.Path()
	if path == "" { // and so no schema for the first line to name
		return "written", CreateFile(a.Path("ocena.yaml"), slices.Concat([]byte(conversion.Agents+"\n"), tail), 0o666)
	}
	theirs, err := os.ReadFile(path)
	switch {
	case err != nil:
		return "", err
	case bytes.Contains(theirs, []byte(conversion.Agents)):
		return "present", nil
	case !bytes.Equal(theirs, blank):
		return "kept", nil
	}
	return "written", os.WriteFile(path, slices.Concat(head, []byte(conversion.Agents+"\n"), tail), 0o666)
}
