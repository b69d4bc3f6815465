// Package proc starts the user's commands so that none outlives its purpose.
package proc

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Command prepares argv to run in dir, in a process group of its own: Ctrl-C
// reaches ocena alone, and the end of ctx kills the command with its children.
// A single item with spaces that names no file is a line for the shell.
func Command(ctx context.Context, dir string, argv []string) *exec.Cmd {
	if len(argv) == 1 && strings.ContainsAny(argv[0], " \t\n") && !exists(dir, argv[0]) {
		argv = shell(argv[0])
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	// A grandchild that keeps a pipe open must not hold up Wait.
	cmd.WaitDelay = 2 * time.Second
	isolate(cmd)
	cmd.Cancel = func() error { return Kill(cmd) }
	return cmd
}

func exists(dir, path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	_, err := os.Stat(path)
	return err == nil
}
