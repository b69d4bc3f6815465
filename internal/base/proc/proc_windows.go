package proc

import (
	"os/exec"
	"strconv"
	"syscall"
)

func shell(line string) []string { return []string{"cmd", "/C", line} }

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Kill ends a started command and its children at once.
func Kill(cmd *exec.Cmd) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
}

// Terminate is Kill, since Windows has no gentler way for a console program.
func Terminate(cmd *exec.Cmd) error { return Kill(cmd) }
