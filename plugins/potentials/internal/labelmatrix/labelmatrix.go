// Package labelmatrix makes a term's label matrix from learned costs. The matrix is
// symmetric and zero for equal labels, so it has one cost for each pair of different
// classes, in the order (1,0), (2,0), (2,1), (3,0) and so on.
package labelmatrix

import (
	"slices"

	"github.com/potts/potts/sdk"
)

// Potts returns the costs that charge every pair 1.
func Potts(classes int) []float64 { return slices.Repeat([]float64{1}, classes*(classes-1)/2) }

// New returns the matrix of some costs.
func New(c *sdk.Call, classes int, costs []float64) []float32 {
	matrix := sdk.Make[float32](c, classes*classes)
	eachPair(classes, func(cost, below, above int) {
		matrix[below], matrix[above] = float32(costs[cost]), float32(costs[cost])
	})
	return matrix
}

// AddGradient is the backward pass of [New].
func AddGradient(forCosts []float64, classes int, forMatrix []float32) {
	eachPair(classes, func(cost, below, above int) { forCosts[cost] += float64(forMatrix[below] + forMatrix[above]) })
}

// eachPair visits each cost with its two entries in the matrix.
func eachPair(classes int, visit func(cost, below, above int)) {
	for a := range classes {
		for b := range a {
			visit(a*(a-1)/2+b, a*classes+b, b*classes+a)
		}
	}
}
