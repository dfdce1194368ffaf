package host_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	for range 1000 {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("process %d outlived the host", pid)
	_ = syscall.Kill(pid, syscall.SIGKILL)
}

// shortTempDir is short enough for the host to put its sockets there.
func shortTempDir(t *testing.T) string {
	folder, err := os.MkdirTemp("/tmp", "potts")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(folder)) })
	return folder
}

func TestNothingOutlivesTheHost(t *testing.T) {
	for name, end := range map[string]func(host, plugin, child int) []int{
		"host killed": func(host, _, _ int) []int { return []int{host} },
		"all killed":  func(host, plugin, child int) []int { return []int{child, -plugin, host} },
		"interrupted": nil,
	} {
		t.Run(name, func(t *testing.T) {
			folder, notes, temporary := faultyFolder(t), t.TempDir(), shortTempDir(t)
			cmd := exec.Command(os.Args[0], "-test.run=^TestAsHost$")
			cmd.Env = append(os.Environ(), "HOST_NOTES="+notes, "HOST_PLUGINS="+folder, "TMPDIR="+temporary)
			must(t, cmd.Start())
			plugin, child := awaitNote(t, notes, "busy"), awaitNote(t, notes, "child")
			if t.Failed() || end == nil {
				must(t, cmd.Process.Signal(os.Interrupt))
			} else {
				must(t, cmd.Process.Signal(syscall.SIGSTOP)) // so that it cannot react to the others' ends
				for _, pid := range end(cmd.Process.Pid, plugin, child) {
					must(t, syscall.Kill(pid, syscall.SIGKILL))
				}
			}
			wantError(t, cmd.Wait(), "signal")
			if t.Failed() {
				return
			}
			awaitEnd(t, plugin)
			awaitEnd(t, child)
			if left, _ := os.ReadDir(temporary); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestHostKilledWhileItsPluginStartsLeavesNothing(t *testing.T) {
	target, folder := filepath.Join(faultyFolder(t), "potts-plugin-faulty"), t.TempDir()
	notes, temporary := t.TempDir(), shortTempDir(t)
	script(t, folder, "slow", fmt.Sprintf("printf $$ > '%s/busy'; read -r nothing; exec '%s'", notes, target))
	cmd := exec.Command(os.Args[0], "-test.run=^TestAsHost$")
	cmd.Env = append(os.Environ(), "HOST_NOTES="+notes, "HOST_PLUGINS="+folder, "TMPDIR="+temporary)
	must(t, cmd.Start())
	plugin := awaitNote(t, notes, "busy")
	must(t, cmd.Process.Kill())
	wantError(t, cmd.Wait(), "signal")
	if t.Failed() {
		return
	}
	awaitEnd(t, plugin)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCloseEndsWhatAPluginStarted(t *testing.T) {
	h, notes, ended := open(t, faultyFolder(t)), t.TempDir(), make(chan error)
	go func() { ended <- run(t.Context(), h, "child", notes) }()
	plugin, child := awaitNote(t, notes, "busy"), awaitNote(t, notes, "child")
	h.Close()
	wantError(t, <-ended, "closed")
	awaitEnd(t, plugin)
	awaitEnd(t, child)
}

func TestOtherUsersHaveNoWayIn(t *testing.T) {
	target, folder := filepath.Join(faultyFolder(t), "potts-plugin-faulty"), t.TempDir()
	seen, temporary := filepath.Join(folder, "seen"), shortTempDir(t)
	t.Setenv("TMPDIR", temporary)
	defer syscall.Umask(syscall.Umask(0))
	script(t, folder, "spy", fmt.Sprintf(`'%s' | {
		read -r handshake
		{ stat -c %%a "$PLUGIN_UNIX_SOCKET_DIR"; readlink /proc/$$/fd/3; readlink /proc/$$/fd/"$POTTS_SOCKET" | cut -d: -f1; } > '%s'
		echo "$handshake"; cat
	}`, target, seen))
	must(t, run(t.Context(), open(t, folder), "", ""))
	if text, _ := os.ReadFile(seen); string(text) != "700\n/memfd:potts (deleted)\nsocket\n" {
		t.Errorf("want a private folder for gRPC, a nameless file for the memory and an inherited socket, got %q", text)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("the socket is still there after connecting: %v", left)
	}
}

func TestDebuggedPluginWaitsAndHasNoLimits(t *testing.T) {
	folder, notes := faultyFolder(t), t.TempDir()
	cmd := exec.Command(os.Args[0], "-test.run=^TestAsHost$")
	cmd.Env = append(os.Environ(), "HOST_NOTES="+notes, "HOST_PLUGINS="+folder, "POTTS_PLUGIN_DEBUG=faulty", "POTTS_PLUGIN_TIMEOUT=1ms")
	keyboard, err := cmd.StdinPipe()
	must(t, err)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()

	screen, plugin := bufio.NewScanner(stderr), 0
	screen.Scan()
	_, err = fmt.Sscanf(screen.Text(), "potts-plugin-faulty is process %d.", &plugin)
	must(t, err)
	_, err = fmt.Fprintln(keyboard)
	must(t, err)
	screen.Scan()
	if screen.Text() != "about to misbehave" || awaitNote(t, notes, "busy") != plugin {
		t.Errorf("process %d printed %q", plugin, screen.Text())
	}
	time.Sleep(700 * time.Millisecond) // more than two of the watchdog's ticks
	must(t, syscall.Kill(plugin, 0))
}
