package atomicfile

import (
	"os"
	"time"
)

// hold has nothing to do, as Windows does not remove a file that is open.
func hold(*os.File) (release func(), err error) { return func() {}, nil }

// removeIfAbandoned spares a new file, which may be between its closing and its renaming.
func removeIfAbandoned(path string) {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Minute {
		_ = os.Remove(path)
	}
}
