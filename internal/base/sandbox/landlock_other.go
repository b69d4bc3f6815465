//go:build !linux

package sandbox

import "os/exec"

func available() error { return ErrUnavailable }

func (Box) startLandlocked(*exec.Cmd) error { return ErrUnavailable }
