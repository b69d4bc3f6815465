package proc

import (
	"os/exec"
	"time"
)

// Process is a command that runs until it is stopped, such as a server.
type Process struct {
	// Output is the end of what it printed, on streams that cmd left unset.
	Output Tail

	cmd    *exec.Cmd
	exited chan struct{}
}

// Start starts a cmd that Command prepared. On Unix it ends, with its
// children, when ocena does, even if ocena is killed.
func Start(cmd *exec.Cmd) (*Process, error) { return StartWith(cmd, nil) }

// StartWith is Start by way of a Starter.
func StartWith(cmd *exec.Cmd, starter Starter) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.Output
	}
	cmd.Stderr = &p.Output
	release, err := start(cmd, starter)
	if err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // Status tells how it ended
		release()
		close(p.exited)
	}()
	return p, nil
}

// Exited is closed once the process and its children have ended, and Output is whole.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait reports whether the process has ended, or does so within d.
func (p *Process) Wait(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	default:
	}
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// Status says how the process ended, as in "exit status 3". Call it only then.
func (p *Process) Status() string { return p.cmd.ProcessState.String() }

// Stop asks the process and its children to end, kills them after grace, and
// waits for that.
func (p *Process) Stop(grace time.Duration) {
	if p.Wait(0) {
		return
	}
	if Terminate(p.cmd) != nil || !p.Wait(grace) {
		_ = Kill(p.cmd) // it may have ended meanwhile
	}
	<-p.exited
}
