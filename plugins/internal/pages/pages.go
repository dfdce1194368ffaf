// Package pages allocates large arrays.
package pages

import "unsafe"

const hugePage = 2 << 20

// Make is make, on huge pages where the system has them. Touching a large array
// for the first time, 4 KB at a time, can take a quarter as long as the solving.
func Make[T any](n int) []T {
	values := make([]T, n)
	if size := n * int(unsafe.Sizeof(values[0])); size >= hugePage {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}
