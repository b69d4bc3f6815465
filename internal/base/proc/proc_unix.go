//go:build unix

package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

func shell(line string) []string { return []string{"sh", "-c", line} }

func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Kill ends a started command and its children at once.
func Kill(cmd *exec.Cmd) error { return signal(cmd, syscall.SIGKILL) }

// Terminate asks a started command and its children to end.
func Terminate(cmd *exec.Cmd) error { return signal(cmd, syscall.SIGTERM) }

func signal(cmd *exec.Cmd, sig syscall.Signal) error {
	err := syscall.Kill(-cmd.Process.Pid, sig)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}
