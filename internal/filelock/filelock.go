// Package filelock keeps processes that share a folder out of each other's way.
// A lock ends with its process, however that ends.
//
// Some cluster file systems are mounted without locks. There every lock is granted,
// since refusing to save a user's work is worse than a rare clash.
package filelock

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// ErrHeld says that another holder has a lock.
var ErrHeld = errors.New("the lock is held")

// A Lock is an exclusive lock on a file.
type Lock struct{ file *flock.Flock }

// Try makes the file at path if it is missing, and locks it or returns [ErrHeld].
func Try(path string) (Lock, error) { return acquire(path, (*flock.Flock).TryLock) }

// Wait is like [Try], but waits for its turn.
func Wait(path string) (Lock, error) {
	return acquire(path, func(file *flock.Flock) (bool, error) { return true, file.Lock() })
}

func acquire(path string, lock func(*flock.Flock) (bool, error)) (Lock, error) {
	for {
		// NFS gives an exclusive lock only on a file that is open for writing.
		l := Lock{flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))}
		granted, err := lock(l.file)
		if _, cannotOpen := errors.AsType[*fs.PathError](err); cannotOpen {
			return Lock{}, err
		}
		switch {
		case err != nil: // the file system has no locks
			return l, nil
		case !granted:
			return Lock{}, ErrHeld
		case !l.removed():
			return l, nil
		}
		l.Release()
	}
}

// removed reports whether the last holder removed the file after this one had opened it.
func (l Lock) removed() bool {
	held, err := l.file.Stat()
	if err != nil {
		return true
	}
	named, err := os.Stat(l.file.Path())
	return err != nil || !os.SameFile(held, named)
}

// Release ends the lock, and leaves its file. It may be called again.
func (l Lock) Release() { _ = l.file.Close() } // the lock ends with the process anyway

// Remove ends the lock and removes its file.
func (l Lock) Remove() error {
	// The file must go while it is locked, or it might be the next holder's by then.
	err := os.Remove(l.file.Path())
	l.Release()
	if err != nil {
		return os.Remove(l.file.Path()) // Windows removes only a file that nobody has open
	}
	return nil
}
