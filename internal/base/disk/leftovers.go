package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A new version of a file is written beside it, as NAME.ocena-PID~. Whatever
// skips an editor's backups skips that too.
const draftInfix = ".ocena-"

func draftOf(path string) string { return fmt.Sprintf("%s%s%d~", path, draftInfix, os.Getpid()) }

// Sweep removes from a folder the half-written files of processes that were killed.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has none of ours
	for _, entry := range entries {
		at := strings.LastIndex(entry.Name(), draftInfix)
		if at < 0 {
			continue
		}
		number, isDraft := strings.CutSuffix(entry.Name()[at+len(draftInfix):], "~")
		pid, err := strconv.Atoi(number)
		if isDraft && err == nil && ended(pid) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // or else the next sweep does
		}
	}
}

func ended(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return true
	}
	defer func() { _ = process.Release() }()
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
