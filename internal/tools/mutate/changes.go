package mutate

import (
	"context"
	"fmt"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/parts/check"
	"ocena/internal/parts/workspace"
)

// maxFiles is how many changes are undone one by one. Each costs a run of the tests.
const maxFiles = 10

var globSyntax = plain.Regexp(`[*?\[\]{}!]`)

// damageChanges takes back what the agent did to its workspace: each file alone, and all together.
func (s *scope) damageChanges() {
	changes := s.original.Changes()
	if changes == nil {
		return
	}
	isFolder := func(c ocena.Change) bool { return c.Kind == ocena.EmptyFolder }
	files := slices.DeleteFunc(slices.Clone(changes.Files), isFolder)
	for _, file := range files[:min(len(files), maxFiles)] {
		words := fmt.Sprintf("%s, which the agent %s, is as it was before", file.Path, file.Status)
		s.undo("undone_change:"+file.Path, words, file, func(c ocena.Change) bool { return c.Path == file.Path })
	}
	if len(files) > 1 {
		s.undo("undone_changes", "every file is as it was before", files[0], func(ocena.Change) bool { return true })
	}
}

// undo suggests requiring a change to the given file.
func (s *scope) undo(name, words string, file ocena.Change, undone func(ocena.Change) bool) {
	edit := func(turns []ocena.Exchange) {
		for i := range turns {
			if turns[i].Changes != nil {
				left := slices.DeleteFunc(slices.Clone(turns[i].Changes.Files), undone)
				turns[i].Changes = &ocena.Changes{Files: left}
			}
		}
	}
	s.add(name, words, edit, func() []ocena.Checks {
		return []ocena.Checks{{MustChange: with(s.checks.MustChange, globSyntax().ReplaceAllString(file.Path, "?"))}}
	})
}

// verifyOnce spares the tests for the mutants that share their changes with the original. It is for one goroutine.
type verifyOnce struct {
	check.Verifier
	c       *ocena.Case
	results map[verification]workspace.Result
}

type verification struct {
	verify  *ocena.Verify
	changes *ocena.Changes
}

func (o *verifyOnce) Verify(
	ctx context.Context, c *ocena.Case, v *ocena.Verify, changes *ocena.Changes,
) (workspace.Result, error) {
	if c != o.c {
		o.c = c
		o.results = map[verification]workspace.Result{}
	}
	key := verification{v, changes}
	if result, known := o.results[key]; known {
		return result, nil
	}
	result, err := o.Verifier.Verify(ctx, c, v, changes)
	if err == nil {
		o.results[key] = result
	}
	return result, err
}
