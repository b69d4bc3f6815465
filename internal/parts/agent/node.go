package agent

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"

	"ocena/internal/base/config"
)

//go:embed runners/runner.mjs
var nodeRunner []byte

func node(cfg config.Agent, dir string) (language, error) {
	file, function, err := splitTarget(cfg.Node)
	interpreter := cfg.Interpreter
	if len(interpreter) == 0 {
		interpreter = []string{"node"}
	}
	// The script goes in a file: flags that evaluate text would be inherited by
	// the agent's own workers.
	command := func(scratch string) ([]string, error) {
		script := filepath.Join(scratch, "ocena-runner.mjs")
		return append(slices.Clone(words(dir, interpreter)), script), os.WriteFile(script, nodeRunner, 0o600)
	}
	return language{command: command, file: file, function: function}, err
}
