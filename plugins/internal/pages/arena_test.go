package pages

import (
	"slices"
	"testing"
)

func TestArraysAreZeroAndApart(t *testing.T) {
	for job := range 6 {
		a := Borrow()
		var arrays [][]int32
		for i, n := range []int{0, 1, 17, 40000 * (job / 2), 5} {
			values := Take[int32](a, n)
			if len(values) != n || slices.ContainsFunc(values, func(v int32) bool { return v != 0 }) {
				t.Fatalf("job %d: array %d is not %d zeros", job, i, n)
			}
			for j := range values {
				values[j] = int32(i)
			}
			arrays = append(arrays, values)
		}
		for i, values := range arrays {
			if slices.ContainsFunc(values, func(v int32) bool { return v != int32(i) }) {
				t.Fatalf("job %d: array %d was overwritten", job, i)
			}
		}
		a.Release()
	}
}
