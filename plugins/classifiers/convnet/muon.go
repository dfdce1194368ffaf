package convnet

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

// muon is the optimiser of Jordan et al. (2024), for one matrix of weights. It
// steps along the nearest orthogonal matrix to the gradient's running mean, so
// that weak directions learn as fast as strong ones. That also does the work of
// batch normalisation, and leaves the crops of a batch independent.
type muon struct {
	weights, momentum, direction kernel.Matrix
	gram, factor, product, spare kernel.Matrix // square, with a side of the weights' columns
}

func newMuon(weights kernel.Matrix) *muon {
	like := func() kernel.Matrix { return kernel.NewMatrix(weights.Rows, weights.Cols) }
	square := func() kernel.Matrix { return kernel.NewMatrix(weights.Cols, weights.Cols) }
	return &muon{weights, like(), like(), square(), square(), square(), square()}
}

// step changes the weights, and overwrites the gradient.
func (m *muon) step(gradient []float32, rate, decay float64) {
	const (
		memory = 0.9
		faint  = 1e-12 // times the weights, it keeps a dead unit's momentum from fading into denormals, which are slow
	)
	kernel.Axpy(gradient, faint, m.weights.Data)
	kernel.Scale(m.momentum.Data, memory, m.momentum.Data)
	kernel.Axpy(m.momentum.Data, 1, gradient)
	kernel.Axpy(gradient, memory, m.momentum.Data) // Nesterov's look ahead
	m.orthogonalise(kernel.View(gradient, m.weights.Rows, m.weights.Cols))
	kernel.Scale(m.weights.Data, float32(1-rate*decay), m.weights.Data)
	kernel.Axpy(m.weights.Data, float32(-rate), m.direction.Data)
}

// orthogonalise sets direction to x with its singular values brought near 1, by the Newton–Schulz
// iteration x ← x·(a + b·xᵀx + c·(xᵀx)²). x is tall, so the iteration runs on the small matrix xᵀx.
func (m *muon) orthogonalise(x kernel.Matrix) {
	const (
		iterations = 5
		a, b, c    = 3.4445, -4.7750, 2.0315
		leastNorm  = 1e-9
	)
	norm := max(math.Sqrt(float64(kernel.Dot(x.Data, x.Data))), leastNorm)
	kernel.Scale(x.Data, float32(1/norm), x.Data)
	kernel.MulAT(m.gram, x, x)
	m.product.Clear()
	addToDiagonal(m.product, 1)
	for range iterations {
		kernel.Mul(m.factor, m.gram, m.gram)
		kernel.Scale(m.factor.Data, c, m.factor.Data)
		kernel.Axpy(m.factor.Data, b, m.gram.Data)
		addToDiagonal(m.factor, a)
		kernel.Mul(m.spare, m.product, m.factor)
		m.product, m.spare = m.spare, m.product
		kernel.Mul(m.spare, m.gram, m.factor)
		kernel.Mul(m.gram, m.factor, m.spare)
	}
	kernel.Mul(m.direction, x, m.product)
}

func addToDiagonal(m kernel.Matrix, value float32) {
	for i := range m.Rows {
		m.Row(i)[i] += value
	}
}
