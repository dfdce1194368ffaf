package arena

import (
	"os"

	"golang.org/x/sys/unix"
)

// openNameless uses a memfd, which a container's small /dev/shm does not limit.
func openNameless() (*os.File, error) {
	fd, err := unix.MemfdCreate("potts", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "potts"), nil
}

// back has nothing to claim: no file system bounds a memfd, whose pages are ordinary memory.
func (mappedFile) back([]byte, int, int) error { return nil }

// discard frees whole pages of the file. If the system refuses, they merely stay.
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_REMOVE) }
