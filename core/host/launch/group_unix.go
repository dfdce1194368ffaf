//go:build unix

package launch

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// isolate gives the plugin a process group. Ctrl-C then reaches the host alone,
// and whatever the plugin starts can be ended with it.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// enclose returns a function that ends a plugin's whole group.
func enclose(leader *os.Process) (kill func()) {
	return func() { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
}

// socketParent is the temporary folder, unless a socket's path there could pass the limit of 104 bytes,
// or would break the line of the handshake.
func socketParent() string {
	const longest = 60
	if len(os.TempDir()) > longest || strings.ContainsAny(os.TempDir(), "|\n") {
		return "/tmp"
	}
	return os.TempDir()
}
