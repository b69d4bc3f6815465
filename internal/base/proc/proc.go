// Package proc starts the user's commands so that none outlives its purpose,
// even if ocena is killed. A command's children are found by their process
// group, and on Linux those that leave it by a Mark.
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
// Give the result to Run, Start or a Scope.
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

// Starter starts a command in its own way, as in a sandbox. Nil starts it plainly.
type Starter func(*exec.Cmd) error

// start starts cmd. Its process group is killed on release, or when ocena dies.
func start(cmd *exec.Cmd, starter Starter) (release func(), err error) {
	if starter == nil {
		starter = (*exec.Cmd).Start
	}
	cmd.Env = append(cmd.Environ(), ownMark.Var())
	watchdog.start()
	if err := starter(cmd); err != nil {
		return nil, err
	}
	return tether(cmd), nil
}

// Run runs cmd to its end, and kills what it leaves running.
func Run(cmd *exec.Cmd) error {
	var scope Scope
	defer scope.Close()
	return scope.Run(cmd)
}

// Scope lets what commands leave running live until Close. The zero value is
// ready. It is for one goroutine.
type Scope struct {
	Start    Starter
	releases []func()
}

// Run runs cmd to its end. If it could not be started, cmd.Process is nil.
func (s *Scope) Run(cmd *exec.Cmd) error {
	release, err := start(cmd, s.Start)
	if err != nil {
		return err
	}
	s.releases = append(s.releases, release)
	return cmd.Wait()
}

// Close kills what the commands left running.
func (s *Scope) Close() {
	for _, release := range s.releases {
		release()
	}
	s.releases = nil
}

func exists(dir, path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	_, err := os.Stat(path)
	return err == nil
}
