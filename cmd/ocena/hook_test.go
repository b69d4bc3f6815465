package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ocena/internal/testenv"
)

func init() { commands["npm-project"] = npmProject }

// npm-project MANAGER PREPARE writes a package.json that depends on the real husky
// or lefthook, and has that prepare script. Then `npm install` needs no network.
func npmProject(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value("t").(*testing.T)
	manager := filepath.Join(testenv.Root(t), ".cache", "hooks", "node_modules", args[0])
	ts.Setenv("HOME", ts.MkAbs("../home"))
	for _, setting := range []string{"offline=true", "audit=false", "fund=false", "update_notifier=false"} {
		name, value, _ := strings.Cut(setting, "=")
		ts.Setenv("npm_config_"+name, value)
	}
	text := fmt.Sprintf(`{"scripts": {"prepare": %q}, "devDependencies": {%q: %q}}`, args[1], args[0], "file:"+manager)
	ts.Check(os.WriteFile(ts.MkAbs("package.json"), []byte(text), 0o666))
}

// TestHookManagers runs the scripts of testdata/hooks.
func TestHookManagers(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "npm")
	if _, err := os.Stat(filepath.Join(testenv.Root(t), ".cache", "hooks")); err != nil {
		testenv.Missing(t, "husky and lefthook are not installed; run scripts/install-tools.sh")
	}
	params := scripts(t, false)
	params.Dir = "testdata/hooks"
	testscript.Run(t, params)
}
