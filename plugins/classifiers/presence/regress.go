package presence

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

// A regression predicts each column of y as bias + weights·x.
type regression struct {
	weights kernel.Matrix // a row for each column of y
	bias    []float32
	leftOut kernel.Matrix // each row's prediction, had it not been fitted on
}

// regress solves a ridge regression in its dual, whose size is the number of
// rows and not of channels. It centres x in place.
func regress(x, y kernel.Matrix, ridge float64) (r regression, ok bool) {
	n := x.Rows
	mean, _ := fit.Moments(x)
	for i := range n {
		kernel.Axpy(x.Row(i), -1, mean)
	}
	products := kernel.NewMatrix(n, n)
	kernel.MulBT(products, x, x)
	variance := 1e-30
	for i := range n {
		variance += float64(products.Row(i)[i]) / float64(n)
	}
	// A large constant in the kernel is an intercept with next to no penalty.
	const intercept = 100
	gram := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			gram.SetSym(i, j, float64(products.Row(i)[j])/variance+intercept)
		}
		gram.SetSym(i, i, gram.At(i, i)+ridge)
	}
	var factors mat.Cholesky
	var inverse mat.SymDense
	if math.IsNaN(variance) || !factors.Factorize(gram) || factors.InverseTo(&inverse) != nil {
		return r, false
	}

	r = regression{kernel.NewMatrix(y.Cols, x.Cols), make([]float32, y.Cols), kernel.NewMatrix(n, y.Cols)}
	duals, column := kernel.NewMatrix(y.Cols, n), mat.NewVecDense(n, nil)
	var dual mat.VecDense
	for k := range y.Cols {
		for i := range n {
			column.SetVec(i, float64(y.Row(i)[k]))
		}
		dual.MulVec(&inverse, column)
		for i := range n {
			duals.Row(k)[i] = float32(dual.AtVec(i) / variance)
			r.leftOut.Row(i)[k] = float32(column.AtVec(i) - dual.AtVec(i)/inverse.At(i, i))
		}
		r.bias[k] = float32(intercept * mat.Sum(&dual))
	}
	kernel.Mul(r.weights, duals, x)
	for k := range r.bias {
		r.bias[k] -= kernel.Dot(r.weights.Row(k), mean)
	}
	return r, true
}
