package agent

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"slices"

	"ocena/internal/base/config"
)

//go:embed runners/runner.mjs
var nodeRunner []byte

func openNode(ctx context.Context, target config.Function, opts options) (Agent, error) {
	interpreter := opts.cfg.Interpreter
	if len(interpreter) == 0 {
		interpreter = []string{"node"}
	}
	// The script goes in a file: flags that evaluate text would be inherited by
	// the agent's own workers.
	command := func(scratch string) ([]string, error) {
		script := filepath.Join(scratch, "ocena-runner.mjs")
		return append(slices.Clone(words(opts.env.Dir, interpreter)), script), os.WriteFile(script, nodeRunner, 0o600)
	}
	return newFunction(ctx, language{target, command}, opts)
}
