package link

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages marks the next stretch of the heap for huge pages, by
// allocating it and giving it back. Faults on small pages are otherwise a third
// of a short run's time.
func preferHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
