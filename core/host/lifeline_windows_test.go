package host_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func TestHostKilledWhileItsPluginStartsLeavesNothing(t *testing.T) {
	folder, notes := faultyFolder(t), t.TempDir()
	cmd := exec.Command(os.Args[0], "-test.run=^TestAsHost$")
	cmd.Env = append(os.Environ(), "HOST_NOTES="+notes, "HOST_PLUGINS="+folder, "FAULT=stuck with a child")
	must(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	plugin := openProcess(t, awaitNote(t, notes, "busy"))
	awaitJob(t, plugin)
	must(t, os.WriteFile(filepath.Join(notes, "go"), nil, 0o600))
	child := openProcess(t, awaitNote(t, notes, "child"))
	must(t, cmd.Process.Kill())
	for name, process := range map[string]windows.Handle{"plugin": plugin, "child": child} {
		const milliseconds = 10_000
		if event, err := windows.WaitForSingleObject(process, milliseconds); event != windows.WAIT_OBJECT_0 {
			t.Errorf("the %s outlived the host (%v)", name, err)
		}
	}
}

func openProcess(t *testing.T, pid int) windows.Handle {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE|windows.PROCESS_QUERY_INFORMATION, false, uint32(pid))
	must(t, err)
	t.Cleanup(func() { _, _ = windows.TerminateProcess(process, 1), windows.CloseHandle(process) })
	return process
}

// awaitJob is needed because a plugin joins its job a moment after it has started.
func awaitJob(t *testing.T, process windows.Handle) {
	isProcessInJob := windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")
	for range 1000 {
		var inJob int32
		_, _, _ = isProcessInJob.Call(uintptr(process), 0, uintptr(unsafe.Pointer(&inJob)))
		if inJob != 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("the plugin is in no job")
}
