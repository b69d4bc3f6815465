package git

import (
	"strings"
	"testing"
)

// No pushed ref is overlooked, whatever the user called it.
func FuzzParseUpdates(f *testing.F) {
	f.Add("HEAD@{2 days ago}")
	f.Fuzz(func(t *testing.T, typed string) {
		updates, err := ParseUpdates("x" + typed + " abc refs/heads/main 000\n")
		if err != nil && !strings.Contains(typed, "\n") {
			t.Fatal(err)
		}
		if n := len(updates); err == nil && (n == 0 || updates[n-1] != Update{Ref: "refs/heads/main", New: "abc"}) {
			t.Errorf("got %+v", updates)
		}
	})
}
