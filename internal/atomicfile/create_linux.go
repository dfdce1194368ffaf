package atomicfile

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// create opens a file with no name, so that a kill while writing leaves nothing
// behind; name links it in as draft. Network file systems have no such files.
func create(draft string) (file *os.File, name func() error, err error) {
	file, err = os.OpenFile(filepath.Dir(draft), os.O_WRONLY|unix.O_TMPFILE, 0o666)
	if err != nil {
		return createNamed(draft)
	}
	return file, func() error {
		open := fmt.Sprintf("/proc/self/fd/%d", file.Fd())
		return unix.Linkat(unix.AT_FDCWD, open, unix.AT_FDCWD, draft, unix.AT_SYMLINK_FOLLOW)
	}, nil
}
