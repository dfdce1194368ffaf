package host_test

import (
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/windows"
)

func TestHostKilledWhileItsPluginStartsLeavesNothing(t *testing.T) {
	folder, notes := faultyFolder(t), t.TempDir()
	cmd := exec.Command(os.Args[0], "-test.run=^TestAsHost$")
	cmd.Env = append(os.Environ(), "HOST_NOTES="+notes, "HOST_PLUGINS="+folder, "FAULT=stuck with a child")
	must(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	processes := map[string]windows.Handle{}
	for _, name := range []string{"busy", "child"} {
		process, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, uint32(awaitNote(t, notes, name)))
		must(t, err)
		t.Cleanup(func() { _, _ = windows.TerminateProcess(process, 1), windows.CloseHandle(process) })
		processes[name] = process
	}
	must(t, cmd.Process.Kill())
	for name, process := range processes {
		const milliseconds = 10_000
		if event, err := windows.WaitForSingleObject(process, milliseconds); event != windows.WAIT_OBJECT_0 {
			t.Errorf("the %s process outlived the host (%v)", name, err)
		}
	}
}
