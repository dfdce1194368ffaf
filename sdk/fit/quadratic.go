package fit

import "github.com/potts/potts/sdk/kernel"

// QuadraticSize is the number of columns that [Quadratic] makes from n.
func QuadraticSize(n int) int { return n + n*(n+1)/2 }

// Quadratic writes each row x of src to dst, followed by xᵢ·xⱼ for each i and each j ≥ i.
func Quadratic(dst, src kernel.Matrix) {
	for row := range src.Rows {
		x, out := src.Row(row), dst.Row(row)
		out = out[copy(out, x):]
		for i, first := range x {
			products := out[:len(x)-i]
			for j, second := range x[i:][:len(products)] {
				products[j] = first * second
			}
			out = out[len(products):]
		}
	}
}
