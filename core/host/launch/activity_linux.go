package launch

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// activity follows the work of a process group: a plugin and what it has started.
type activity struct {
	group int
	ticks int // of processor time, at the last look
}

const activityIsVisible = true

// Places in /proc/PID/stat, counted from the field after the command's name.
const statState, statGroup, statUserTime, statSystemTime = 0, 2, 11, 12

// seen reports whether the group has used the processor since the last look,
// or is waiting for the processor or a disk. When in doubt it says yes.
func (a *activity) seen() bool {
	ticks, members, waiting := 0, 0, false
	for folder, process := range stats("/proc") {
		if process[statGroup] != strconv.Itoa(a.group) {
			continue
		}
		user, _ := strconv.Atoi(process[statUserTime])
		system, _ := strconv.Atoi(process[statSystemTime])
		ticks, members = ticks+user+system, members+1
		for _, thread := range stats(filepath.Join(folder, "task")) {
			waiting = waiting || thread[statState] == "R" || thread[statState] == "D"
		}
	}
	used := ticks - a.ticks
	a.ticks = ticks
	// A runtime's housekeeping takes a single tick now and then.
	return members == 0 || waiting || used > 1 || used < 0
}

// stats yields the folder and the status fields of each process or thread in a folder of /proc.
func stats(parent string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		folders, _ := filepath.Glob(filepath.Join(parent, "[0-9]*"))
		for _, folder := range folders {
			stat, _ := os.ReadFile(filepath.Join(folder, "stat")) // it may have ended
			fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
			if len(fields) > statSystemTime && !yield(folder, fields) {
				return
			}
		}
	}
}
