// Package testenv finds what tests need outside their own folder. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// start is taken before any test can change folder.
var start, _ = os.Getwd()

// Root is the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above %s", start)
	return ""
}

// Shared is the path of a public data file, which is kept beside the
// repository and not in it. The test is skipped where the file is absent.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		Skip(t, "the public data is not beside the repository")
	}
	return path
}

// Program is the path of an installed program. Without it the test is skipped.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not installed")
	}
	return path
}

// Missing skips a test for lack of something that .ci/run installs. There it
// fails instead, so that a broken set-up cannot pass unseen.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("OCENA_TEST_ALL") != "" {
		t.Fatal(why)
	}
	Skip(t, why)
}

// Skip skips a test, and notes why in the file that scripts/test.sh prints at
// its end, since go test itself says so only with -v.
func Skip(t testing.TB, why string) {
	t.Helper()
	NoteSkip(why)
	t.Skip("skipped: " + why)
}

// NoteSkip is for a test that skips by other means.
func NoteSkip(why string) {
	if log, err := os.OpenFile(os.Getenv("OCENA_TEST_SKIPS"), os.O_APPEND|os.O_WRONLY, 0); err == nil {
		_, _ = log.WriteString(why + "\n")
		log.Close()
	}
}
