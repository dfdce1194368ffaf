package launch

import (
	"bytes"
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
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	ticks, members, waiting := 0, 0, false
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // the process may have ended
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= statSystemTime || fields[statGroup] != strconv.Itoa(a.group) {
			continue
		}
		user, _ := strconv.Atoi(fields[statUserTime])
		system, _ := strconv.Atoi(fields[statSystemTime])
		ticks, members = ticks+user+system, members+1
		waiting = waiting || fields[statState] == "R" || fields[statState] == "D"
	}
	used := ticks - a.ticks
	a.ticks = ticks
	// A runtime's housekeeping takes a single tick now and then.
	return members == 0 || waiting || used > 1 || used < 0
}
