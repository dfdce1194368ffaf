package pages

import "github.com/potts/potts/sdk/kernel"

// A Room is scratch space that only grows. Fresh memory is slower to touch than to compute in, so stages keep theirs in pools.
type Room []float32

// Matrix returns one that holds whatever was there before.
func (r *Room) Matrix(rows, cols int) kernel.Matrix {
	if len(*r) < rows*cols {
		*r = kernel.Aligned(rows * cols)
	}
	return kernel.View(*r, rows, cols)
}
