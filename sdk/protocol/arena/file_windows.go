package arena

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// mappedFile is a section of the paging file.
type mappedFile struct{ windows.Handle }

// secReserve leaves a section's pages uncommitted until they are asked for.
const secReserve = 0x4000000

func create(size int) (mappedFile, []byte, error) {
	inherit := windows.SecurityAttributes{InheritHandle: 1}
	inherit.Length = uint32(unsafe.Sizeof(inherit))
	handle, err := windows.CreateFileMapping(windows.InvalidHandle, &inherit,
		windows.PAGE_READWRITE|secReserve, uint32(size>>32), uint32(size), nil)
	if err != nil {
		return mappedFile{}, nil, err
	}
	memory, err := attach(uintptr(handle), size)
	if err != nil {
		return mappedFile{}, nil, errors.Join(err, windows.CloseHandle(handle))
	}
	return mappedFile{handle}, memory, nil
}

func attach(handle uintptr, size int) ([]byte, error) {
	address, err := windows.MapViewOfFile(windows.Handle(handle), windows.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

func (mappedFile) back(memory []byte, from, to int) error {
	_, err := windows.VirtualAlloc(uintptr(unsafe.Pointer(&memory[from])), uintptr(to-from), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func (f mappedFile) close(memory []byte) error {
	return errors.Join(windows.UnmapViewOfFile(uintptr(unsafe.Pointer(&memory[0]))), windows.CloseHandle(f.Handle))
}

// Share lets the process that cmd will start [Attach] the arena.
func (a *Arena) Share(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, syscall.Handle(a.file.Handle))
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%d:%d", variable, a.file.Handle, len(a.Memory)))
}

// discard lets the system drop whole pages. If it refuses, they merely stay.
func discard(pages []byte) {
	_, _ = windows.VirtualAlloc(uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)), windows.MEM_RESET, windows.PAGE_READWRITE)
}
