//go:build unix

package direct

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// variable tells a plugin the descriptor of its end.
const variable = "POTTS_SOCKET"

// Start starts cmd with one end of a nameless socket, and returns a client on the other, which lasts until stop.
func Start(cmd *exec.Cmd) (client *Client, stop func(), err error) {
	ours, theirs, err := pair()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = theirs.Close() }() // the plugin has its own copy
	const firstExtraDescriptor = 3
	cmd.Env = append(cmd.Env, fmt.Sprint(variable, "=", firstExtraDescriptor+len(cmd.ExtraFiles)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	stop = func() { _ = ours.Close() } // nothing in it is wanted
	if err := cmd.Start(); err != nil {
		stop()
		return nil, nil, err
	}
	return NewClient(ours), stop, nil
}

func pair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // no process may start before both ends are marked to be closed in it
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	return adopt(ends[0]), adopt(ends[1]), nil
}

// adopt keeps a socket from the programs that this one starts, and lets Go's scheduler wait for it.
func adopt(descriptor int) *os.File {
	syscall.CloseOnExec(descriptor)
	_ = syscall.SetNonblock(descriptor, true) // on a bad descriptor the first read fails too
	return os.NewFile(uintptr(descriptor), "socket")
}

// Inherited returns the plugin's end, if the host passed one.
func Inherited() (*os.File, bool) {
	descriptor, err := strconv.Atoi(os.Getenv(variable))
	if err != nil {
		return nil, false
	}
	// A script in between may have closed it, and the number may now be another file's.
	if _, err := syscall.Getpeername(descriptor); err != nil {
		return nil, false
	}
	return adopt(descriptor), true
}
