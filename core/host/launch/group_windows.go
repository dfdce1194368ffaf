package launch

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// isolate keeps Ctrl-C from the plugin.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// enclose puts a plugin in a job object, and returns a function that ends the job. Windows also
// ends it when the host's handle is closed, so neither a plugin that has not yet begun
// to follow its standard input, nor what a plugin starts, outlives a host that is killed.
//
// os/exec cannot create a process inside a job, so the plugin joins it a moment later. Until then,
// or if Windows refuses the job, it has only its standard input to follow.
func enclose(plugin *os.Process) (kill func()) {
	job, err := newJob()
	if err != nil {
		return func() { _ = plugin.Kill() }
	}
	_ = plugin.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
	return sync.OnceFunc(func() {
		_ = plugin.Kill()
		_ = windows.CloseHandle(job)
	})
}

func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinned runtime.Pinner // its address travels as a number
	pinned.Pin(&limits)
	defer pinned.Unpin()
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

func socketParent() string { return os.TempDir() }
