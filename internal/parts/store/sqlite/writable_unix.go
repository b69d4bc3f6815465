//go:build unix

package sqlite

import "syscall"

// writable asks without opening the file, since closing it would drop the locks
// that this process holds on it.
func writable(path string) bool {
	const toWrite = 2
	return syscall.Access(path, toWrite) == nil
}
