package limits

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

func limitOf(resource int) (most int, limited bool) {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur > math.MaxInt {
		return 0, false
	}
	return int(limit.Cur), true
}

func addressSpaceLimit() (int, bool) { return limitOf(unix.RLIMIT_AS) }
func openFilesLimit() (int, bool)    { return limitOf(unix.RLIMIT_NOFILE) }
func fileSizeLimit() (int, bool)     { return limitOf(unix.RLIMIT_FSIZE) }

func threadsLimit() (int, bool) {
	most, limited := limitOf(unix.RLIMIT_NPROC)
	return most, limited && os.Getuid() != 0 // root is exempt
}

// status reads the first number of each named line of a process's status. One that is missing is 0.
func status(path string, names ...string) []int {
	text, _ := os.ReadFile(path) // the process may have ended
	numbers := make([]int, len(names))
	for i, name := range names {
		_, rest, _ := strings.Cut(string(text), "\n"+name+":")
		_, _ = fmt.Sscan(rest, &numbers[i])
	}
	return numbers
}

// ownSize is this process's address space in bytes, and its threads.
func ownSize() (bytes, threads int) {
	numbers := status("/proc/self/status", "VmSize", "Threads")
	return numbers[0] << 10, numbers[1]
}

func threadsOfAllUsers() int {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only for a bad address
	return int(info.Procs)
}

// threadsOfThisUser leaves out this process's own.
func threadsOfThisUser() (count int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		if numbers := status(path, "Uid", "Pid", "Threads"); numbers[0] == os.Getuid() && numbers[1] != os.Getpid() {
			count += numbers[2]
		}
	}
	return count
}
