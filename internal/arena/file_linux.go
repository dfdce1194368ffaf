package arena

import (
	"errors"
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

func (f mappedFile) back(_ []byte, from, to int) error {
	for {
		if err := unix.Fallocate(int(f.Fd()), 0, int64(from), int64(to-from)); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
