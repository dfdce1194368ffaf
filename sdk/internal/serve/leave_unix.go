//go:build unix

package serve

import (
	"os"
	"syscall"
)

// leave ends this process, and its group if it leads one.
func leave() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
	os.Exit(0)
}
