package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// bubblewrap shows everything read-only. Other processes are out of sight, since /proc leads to their files.
var bubblewrap = []string{
	"bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL",
}

// byShell starts the command, since bwrap exits 1 where it cannot, as failing tests do.
var byShell = []string{"/bin/sh", "-c", `exec "$@"`, "sh"}

func tryBubblewrap() error {
	argv := slices.Concat(bubblewrap, byShell, []string{"true"})
	output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil && len(output) > 0 {
		return errors.New(strings.TrimSpace(string(output)))
	}
	return err
}

func startInBubblewrap(b Box, cmd *exec.Cmd) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	return startWrapped(slices.Concat(bubblewrap, b.mounts(), byShell), cmd)
}

// mounts cover each hidden folder with an empty one, which turns read-only once it has what is allowed there.
func (b Box) mounts() []string {
	var covers, allowed, readOnly []string
	for _, path := range b.outermostHidden() {
		info, err := os.Stat(path)
		switch {
		case err != nil: // there is nothing to cover
		case info.IsDir():
			covers = append(covers, "--tmpfs", path)
			readOnly = append(readOnly, "--remount-ro", path)
		default:
			covers = append(covers, "--ro-bind", os.DevNull, path)
		}
	}
	for _, path := range b.Readable {
		path = resolved(path)
		if belowAny(path, b.hidden) {
			allowed = append(allowed, "--ro-bind", path, path)
		}
	}
	for _, path := range b.writable() {
		allowed = append(allowed, "--dev-bind", path, path)
	}
	return slices.Concat(covers, allowed, readOnly)
}
