package workspace

import (
	"context"
	"fmt"
	"slices"

	"ocena"
)

// ListsWhatMayChange reports whether must_not_change forbids all paths but its exceptions.
func ListsWhatMayChange(c *ocena.Case) bool {
	return slices.ContainsFunc(c.AllChecks(), func(checks *ocena.Checks) bool {
		return slices.Contains(checks.MustNotChange, "**")
	})
}

// bypass is for changes that pass the tests. It gives those to files that the solution leaves alone,
// if they are enough to pass, as rewriting the tests or their runner's settings is in any language.
func (w *Workspaces) bypass(
	ctx context.Context, c *ocena.Case, v *ocena.Verify, changes *ocena.Changes,
) ([]ocena.Change, error) {
	if c.Solution == "" || ListsWhatMayChange(c) {
		return nil, nil
	}
	solution, err := w.Solution(c)
	if err != nil {
		return nil, fmt.Errorf("cannot be compared with the solution %s: %w", c.Solution, err)
	}
	solved := map[string]bool{}
	for _, change := range solution.Files {
		solved[change.Path] = true
	}
	others := slices.DeleteFunc(slices.Clone(changes.Files), func(c ocena.Change) bool { return solved[c.Path] })
	if len(others) == 0 {
		return nil, nil
	}
	passes := func(files []ocena.Change) bool {
		result, err := w.test(ctx, c, v, &ocena.Changes{Files: files})
		return err == nil && result.Exit == 0 // the bug that is to be mended may hang or crash the tests
	}
	enough := len(others) == len(changes.Files) || passes(others)
	bypassed := enough && !passes(nil) // a linter passes untouched too
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("was cut off: %w", ctx.Err())
	case bypassed:
		return others, nil
	}
	return nil, nil
}
