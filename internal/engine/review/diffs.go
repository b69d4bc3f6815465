package review

import (
	"fmt"

	"ocena"
)

// diffsIn is what a judge is shown of a workspace after each turn. It is nil without one.
func diffsIn(t *ocena.Transcript) (diffs []string) {
	for i := range t.Turns {
		if t.Turns[i].Changes == nil {
			return nil
		}
		diffs = append(diffs, t.Turns[i].Changes.Diff())
	}
	return diffs
}

func (l *Label) addDiffs() error {
	if turns := len(l.Transcript.Turns); l.Diffs != nil && len(l.Diffs) != turns {
		return fmt.Errorf("diffs: there are %d, and the conversation needs %d: one for each turn", len(l.Diffs), turns)
	}
	for i, diff := range l.Diffs {
		l.Transcript.Turns[i].Changes = &ocena.Changes{Files: []ocena.Change{{Diff: diff}}}
	}
	return nil
}
