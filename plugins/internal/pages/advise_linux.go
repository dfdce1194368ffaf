package pages

import "golang.org/x/sys/unix"

// adviseHuge is only advice: the memory works the same if it is refused.
func adviseHuge(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
