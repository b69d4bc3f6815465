package proc

import "os/exec"

// tether does nothing here: a process outlives an ocena that is killed.
func tether(*exec.Cmd) (release func()) { return func() {} }
