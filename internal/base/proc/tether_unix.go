//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// tether puts a shell into cmd's process group that kills the group once its
// stdin closes: on release, or when ocena dies in any way. As long as it lives,
// the group's id cannot pass to another process either.
func tether(cmd *exec.Cmd) (release func()) {
	guard := exec.Command("/bin/sh", "-c", `trap "" TERM; read -r _; kill -s KILL 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: cmd.Process.Pid}
	line, err := guard.StdinPipe()
	if err != nil || guard.Start() != nil {
		return func() { _ = Kill(cmd) }
	}
	return func() {
		_ = Kill(cmd)
		line.Close()
		_ = guard.Wait() // it dies with the group
	}
}
