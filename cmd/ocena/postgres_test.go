package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ocena/internal/testenv/pgtest"
)

// TestOnPostgres runs the scripts again, each with a schema of its own in
// $OCENA_DB. It leaves out those that name evals/results.db on a line that does
// not begin with [!postgres].
func TestOnPostgres(t *testing.T) {
	pgtest.Require(t)
	params := scripts(t, true)
	files, _ := filepath.Glob(filepath.Join(params.Dir, "*.txtar"))
	for _, file := range files {
		script, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(strings.Split(string(script), "\n"), func(line string) bool {
			return strings.Contains(line, "evals/results.db") && !strings.HasPrefix(line, "[!postgres]")
		}) {
			params.Files = append(params.Files, file)
		}
	}
	setup := params.Setup
	params.Dir, params.UpdateScripts = "", false
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("OCENA_DB", pgtest.URL(t))
		return setup(env)
	}
	testscript.Run(t, params)
}
