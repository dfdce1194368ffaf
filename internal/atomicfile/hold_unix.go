//go:build unix

package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// hold marks a draft as live until release is called or the process ends. The lock is on a
// copy of the descriptor, so that it lasts from the file's closing to its renaming.
func hold(draft *os.File) (release func(), err error) {
	held, err := unix.FcntlInt(draft.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_ = unix.Flock(held, unix.LOCK_EX) // where there are no locks, no draft counts as abandoned
	return func() { _ = unix.Close(held) }, nil
}

func removeIfAbandoned(path string) {
	// NFS gives an exclusive lock only on a file that is open for writing.
	draft, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer func() { _ = draft.Close() }() // nothing was written
	if unix.Flock(int(draft.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = os.Remove(path)
	}
}
