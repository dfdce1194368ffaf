package pages

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

// adviseHuge covers every huge page that an array overlaps, so that its ends and
// the arrays beside it gain too. It is only advice: the memory works the same if
// it is refused.
func adviseHuge(address, size uintptr) {
	from, to := address&^(hugePage-1), (address+size+hugePage-1)&^(hugePage-1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE)
}

// adviseWritten maps an array's pages now. An older system refuses, and maps them as they are used.
func adviseWritten(address, size uintptr) {
	offset := address % uintptr(unix.Getpagesize())
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, address-offset, size+offset, unix.MADV_POPULATE_WRITE)
}
