package ocenatest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ocena/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIn(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in:\n%s", part, output)
		}
	}
}

func TestASeparateModule(t *testing.T) {
	dir, calls := t.TempDir(), filepath.Join(t.TempDir(), "calls")
	must(t, os.CopyFS(dir, os.DirFS("testdata/user")))
	// With ocena's own requirements, nothing has to be downloaded.
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(testenv.Root(t), name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
	}
	// run returns what go printed, and which cases the agent was asked.
	run := func(eval string, succeeds bool, args ...string) (output, asked string) {
		t.Helper()
		must(t, os.WriteFile(calls, nil, 0o666))
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, testenv.Environ("OCENA_EVAL="+eval, "CALLS="+calls, "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		if (err == nil) != succeeds {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
		inputs, err := os.ReadFile(calls)
		must(t, err)
		return string(out), strings.Join(slices.Sorted(strings.FieldsSeq(string(inputs))), " ")
	}
	run("", true, "mod", "edit", "-module=example.com/user", "-require=ocena@v0.0.0", "-replace=ocena="+testenv.Root(t))

	// Switched off, it is cached as any test is, which shows that the cache is in use here.
	for _, want := range []string{"OCENA_EVAL=1 go test -run TestAgent", "(cached)"} {
		out, asked := run("", true, "test", "-vet=off", "-v", ".")
		if wantIn(t, out, "--- SKIP: TestAgent", want); asked != "" {
			t.Errorf("a plain go test asked the agent: %s", asked)
		}
	}
	for range 2 {
		out, asked := run("1", true, "test", "-vet=off", "-v", "-run", "TestAgent/good|TestAgent/known", ".")
		if wantIn(t, out, "--- PASS: TestAgent/good", "--- SKIP: TestAgent/known"); asked != "good known" || strings.Contains(out, "(cached)") {
			t.Errorf("the agent was asked %q:\n%s", asked, out)
		}
	}
	out, _ := run("1", false, "test", "-vet=off", ".")
	wantIn(t, out, "--- FAIL: TestAgent/bad", "| you said bad", "1/3 pass")
}

func TestNoDatabaseDriverIsLinked(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	must(t, err)
	wantIn(t, string(out), "ocena/internal/engine/runner\n", "ocena/internal/engine/grade\n")
	for pkg := range strings.Lines(string(out)) {
		if slices.ContainsFunc([]string{"sqlite", "modernc.org", "jackc", "postgres", "riverqueue"}, func(driver string) bool { return strings.Contains(pkg, driver) }) {
			t.Errorf("ocenatest links %s", pkg)
		}
	}
}
