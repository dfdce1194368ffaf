// Package pages allocates large arrays.
package pages

import "unsafe"

// leastAdvised is the size of the smallest array that is worth a system call.
const leastAdvised = 64 << 10

// Make is make, on huge pages where the system has them. Touching a large array
// for the first time, 4 KB at a time, can take a quarter as long as the work done in it.
func Make[T any](n int) []T {
	values := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(values[0]); size >= leastAdvised {
		adviseHuge(uintptr(unsafe.Pointer(&values[0])), size)
	}
	return values
}

// Mapped is [Make] for an array that is read before it is written. Each of its
// pages would otherwise be mapped twice, and the second time interrupts all threads.
func Mapped[T any](n int) []T {
	values := Make[T](n)
	if size := uintptr(n) * unsafe.Sizeof(values[0]); size >= leastAdvised {
		adviseWritten(uintptr(unsafe.Pointer(&values[0])), size)
	}
	return values
}
