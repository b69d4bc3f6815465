package main

import (
	"ocena/internal/base/sandbox"
	"ocena/internal/testenv"
)

// hasSandbox also notes why the tests that need it are skipped.
func hasSandbox() bool {
	err := (&sandbox.Policy{}).Check()
	if err != nil {
		testenv.NoteSkip("confinement is not tested: " + err.Error())
	}
	return err == nil
}
