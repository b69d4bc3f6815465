package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what is used here. Before the first, no file could change its folder.
const (
	versionRefer    = 2
	versionTruncate = 3
	versionSignals  = 6
)

const (
	list = unix.LANDLOCK_ACCESS_FS_READ_DIR
	read = list | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	// onFiles are the rights that a rule on a file, and not a folder, may have.
	onFiles = read&^list | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	devices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	write   = read | onFiles | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
)

// sinks are the devices that ordinary programs write to, and that keep nothing.
var sinks = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx", "/dev/pts"}

var version = sync.OnceValues(func() (uintptr, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case errno != 0:
		return 0, fmt.Errorf("%w, and this kernel or container does not offer it (%w)", ErrUnavailable, errno)
	case version < versionRefer:
		return 0, fmt.Errorf("%w, and this kernel is older", ErrUnavailable)
	}
	return version, nil
})

func available() error {
	_, err := version()
	return err
}

func (b Box) startLandlocked(cmd *exec.Cmd) error {
	rules, err := newRuleset()
	if err != nil {
		return err
	}
	defer unix.Close(int(rules.fd))
	if err := b.allowIn(rules); err != nil {
		return err
	}
	// A child inherits the confinement of the thread that starts it, and ocena's other threads stay free.
	return onSpareThread(func() error {
		if err := rules.restrictThread(); err != nil {
			return err
		}
		return cmd.Start()
	})
}

// onSpareThread runs f on a thread that ends with it.
func onSpareThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- f()
			return
		}
		// The main thread never ends. While it is held here, the next goroutine gets another.
		defer runtime.UnlockOSThread()
		done <- onSpareThread(f)
	}()
	return <-done
}

// allowIn adds the box's rules. Landlock can only allow, so a path is hidden by
// allowing everything beside it, and beside each folder above it.
func (b Box) allowIn(rules ruleset) error {
	trials := resolved(b.Trials)
	hidden := map[string]bool{trials: true}
	for _, path := range b.hidden {
		hidden[path] = true
	}
	above := map[string]bool{}
	for path := range hidden {
		folders := foldersAbove(path)
		if slices.ContainsFunc(folders, func(folder string) bool { return hidden[folder] }) {
			continue
		}
		for _, folder := range folders {
			above[folder] = true
		}
	}
	var failures []error
	for folder := range above {
		// Interpreters list the project folder to import from it.
		if !below(trials, folder) {
			failures = append(failures, rules.allow(folder, list))
		}
		entries, _ := os.ReadDir(folder) // what cannot be listed stays closed
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); !above[path] && !hidden[path] {
				failures = append(failures, rules.allow(path, read))
			}
		}
	}
	for _, path := range b.Readable {
		failures = append(failures, rules.allow(resolved(path), read))
	}
	for _, path := range slices.Concat(sinks, b.Writable) {
		failures = append(failures, rules.allow(resolved(path), write))
	}
	return errors.Join(append(failures, rules.allow(b.Dir, write), rules.allow(b.Temp, write))...)
}

func foldersAbove(path string) (folders []string) {
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		folders = append(folders, path)
	}
	return folders
}

type ruleset struct {
	fd      uintptr
	handled uint64
}

func newRuleset() (ruleset, error) {
	version, err := version()
	if err != nil {
		return ruleset{}, err
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: write | devices}
	if version < versionTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= versionSignals {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return ruleset{}, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	return ruleset{fd, attr.Handled_access_fs}, nil
}

// allow grants rights on path and all below it. A link is not followed, so it opens nothing.
func (r ruleset) allow(path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	if err != nil {
		return nil //nolint:nilerr // what is gone, or closed to ocena, stays closed
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= onFiles
	}
	if rights == 0 {
		return nil
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
	if errno != 0 && errno != unix.EBADFD { // the kernel's own file systems take no rules, and need none
		return &fs.PathError{Op: "landlock_add_rule", Path: path, Err: errno}
	}
	return nil
}

func (r ruleset) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	_, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, r.fd, 0, 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}
