package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

// awaitExit waits in Go's scheduler for a child to end, and does not reap it. A wait in the system
// would hold one of the host's processors until the runtime noticed, which can take 20 ms.
//
// It may return early, as it does before Linux 5.10, so [os.Process.Wait] must follow.
func awaitExit(child *os.Process) {
	descriptor, err := unix.PidfdOpen(child.Pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return
	}
	file := os.NewFile(uintptr(descriptor), "pidfd")
	defer func() { _ = file.Close() }()
	raw, err := file.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Read(func(uintptr) (ended bool) {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(descriptor), Events: unix.POLLIN}}, 0)
		return ready != 0
	})
}
