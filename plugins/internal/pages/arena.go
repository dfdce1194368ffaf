package pages

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// An Arena hands out the arrays of one job from memory that earlier jobs have
// used, which spares the collector and the system's pager. Arrays that do not
// fit come from [Make], and the next job finds room for them. Several threads
// may take from it at once. The zero value is ready, and has no memory yet.
type Arena struct {
	memory []byte
	wanted atomic.Int64 // bytes, by this job or else by the last
}

var arenas = sync.Pool{New: func() any { return new(Arena) }}

// Borrow returns an arena for one job.
func Borrow() *Arena {
	a := arenas.Get().(*Arena)
	if wanted := int(a.wanted.Swap(0)); wanted > len(a.memory) {
		a.memory = Make[byte](wanted + wanted/4)
	}
	return a
}

// Release ends the job. No array taken from the arena may be used again.
func (a *Arena) Release() { arenas.Put(a) }

// Take returns n zeros. T must hold no pointers.
func Take[T any](a *Arena, n int) []T {
	const cacheLine = 64
	size := (n*int(unsafe.Sizeof(*new(T))) + cacheLine - 1) &^ (cacheLine - 1)
	end := int(a.wanted.Add(int64(size)))
	if size == 0 || end > len(a.memory) {
		return Make[T](n)
	}
	values := unsafe.Slice((*T)(unsafe.Pointer(&a.memory[end-size])), n)
	clear(values)
	return values
}
