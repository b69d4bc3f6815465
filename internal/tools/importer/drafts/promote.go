package drafts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/strict"
	"ocena/internal/parts/casefile"
)

// ErrLost is in the error for a draft that checks less than its source did.
var ErrLost = errors.New("lost an assertion when it was imported")

// Suite is where drafts are promoted to.
type Suite struct {
	// Path is the JSONL file that takes them.
	Path string
	// Cases loads all the project's cases. It is called under the drafts' lock.
	Cases    func() ([]ocena.Case, error)
	Defaults *ocena.Checks
	// Tags are given to each case that lacks them.
	Tags []string
}

// Promote moves drafts to the suite, all or none, and returns them as written
// there. One that lost an assertion is refused unless allowLost is set.
//
// The cases are on disk before the drafts go, so a crash can leave a draft in
// both places but never in neither; promoting it again then only tidies up.
func (f File) Promote(ctx context.Context, to Suite, allowLost bool, ids ...string) (promoted []ocena.Case, err error) {
	err = f.locked(ctx, func() error {
		drafts, err := f.pick(ids, to.Defaults)
		if err != nil {
			return err
		}
		cases, err := to.Cases()
		if err != nil {
			return err
		}
		existing := make(map[string]*ocena.Case, len(cases))
		for i := range cases {
			existing[cases[i].ID] = &cases[i]
		}
		var fresh []ocena.Case
		var refusals []error
		for _, c := range drafts {
			if c.Source != nil {
				if len(c.Source.Lost) > 0 && !allowLost {
					refusals = append(refusals, fmt.Errorf("draft %s %w: %s", strict.Quote(c.ID), ErrLost, strings.Join(c.Source.Lost, "; ")))
				}
				// The old reply is free text that no check needs, so it stays out of git.
				c.Source = &ocena.Source{From: c.Source.From, Ref: c.Source.Ref, Lost: c.Source.Lost}
			}
			for _, tag := range to.Tags {
				if !slices.Contains(c.Tags, tag) {
					c.Tags = append(c.Tags, tag)
				}
			}
			if old := existing[c.ID]; old == nil {
				fresh = append(fresh, c)
			} else if !sameLine(old, &c) {
				refusals = append(refusals, fmt.Errorf("another case has the id %s; rename the draft or discard it", strict.Quote(c.ID)))
			}
			promoted = append(promoted, c)
		}
		if refusals != nil {
			return errors.Join(refusals...)
		}
		if err := casefile.Append(to.Path, fresh...); err != nil {
			return err
		}
		return f.remove(drafts)
	})
	if err != nil {
		return nil, err
	}
	return promoted, nil
}

func sameLine(a, b *ocena.Case) bool {
	first, errA := casefile.Marshal(a)
	second, errB := casefile.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}
