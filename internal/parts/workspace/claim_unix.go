//go:build unix

package workspace

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// removeScript waits until its stdin closes, and then removes the folder $0. It
// tries again while the agents' processes, which are killed too, may still write.
const removeScript = `read -r _
for try in 1 2 3; do
	rm -rf -- "$0" && break
	sleep 1
	chmod -R u+rwx "$0"
done
rmdir "${0%/*}"`

// claim makes dir this process's own, and empty. It is removed on release, or when ocena dies in any way.
func claim(dir string) (release func(), err error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := empty(dir); err != nil {
		return nil, errors.Join(errTaken, err)
	}
	// It inherits the lock, so that no other run takes the folder while it is being removed.
	remover := exec.Command("/bin/sh", "-c", removeScript, dir)
	remover.Dir = "/"
	remover.ExtraFiles = []*os.File{lock}
	remover.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	line, err := remover.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := remover.Start(); err != nil {
		return nil, err
	}
	return func() {
		line.Close()
		_ = remover.Wait() // the next run removes what is left
	}, nil
}

func lockFolder(dir string) (*os.File, error) {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || err == nil && !stillAt(lock, dir) {
		err = errTaken
	}
	if err != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

// stillAt is false for a folder that its last owner removed just before it was locked.
func stillAt(opened *os.File, dir string) bool {
	locked, lockedErr := opened.Stat()
	now, nowErr := os.Stat(dir)
	return lockedErr == nil && nowErr == nil && os.SameFile(locked, now)
}

func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
