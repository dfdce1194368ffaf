package launch

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate keeps Ctrl-C from the plugin.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) { _ = leader.Kill() }

func socketParent() string { return os.TempDir() }
