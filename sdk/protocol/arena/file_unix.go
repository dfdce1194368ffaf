//go:build unix

package arena

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

type mappedFile struct{ *os.File }

func create(size int) (mappedFile, []byte, error) {
	file, err := openNameless()
	if err != nil {
		return mappedFile{}, nil, err
	}
	var memory []byte
	err = file.Truncate(int64(size))
	if err == nil {
		memory, err = attach(file.Fd(), size)
	}
	if err != nil {
		return mappedFile{}, nil, errors.Join(err, file.Close())
	}
	return mappedFile{file}, memory, nil
}

func attach(handle uintptr, size int) ([]byte, error) {
	return unix.Mmap(int(handle), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func (f mappedFile) close(memory []byte) error { return errors.Join(unix.Munmap(memory), f.Close()) }

// Share lets the process that cmd will start [Attach] the arena.
func (a *Arena) Share(cmd *exec.Cmd) {
	const firstExtraDescriptor = 3
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%d:%d", variable, firstExtraDescriptor+len(cmd.ExtraFiles), len(a.Memory)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, a.file.File)
}
