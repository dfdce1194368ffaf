package mlp

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

// adam is the optimiser of Kingma and Ba (2015), with the decoupled weight decay
// of Loshchilov and Hutter (2019).
type adam struct {
	values, grad, mean, square []float32
}

func newAdam(values []float32) *adam {
	n := len(values)
	return &adam{values, make([]float32, n), make([]float32, n), make([]float32, n)}
}

// step updates values[from:to] for the given step, counted from 0. It overwrites grad.
func (a *adam) step(from, to, step int, rate, decay float64) {
	const (
		beta1, beta2 = 0.9, 0.99
		cached       = 1024 // values that go through all the passes below at once
	)
	unbias := math.Sqrt(1-math.Pow(beta2, float64(step+1))) / (1 - math.Pow(beta1, float64(step+1)))
	for ; from < to; from += cached {
		end := min(from+cached, to)
		values, grad, mean, square := a.values[from:end], a.grad[from:end], a.mean[from:end], a.square[from:end]
		kernel.Axpy(grad, 1e-9, values) // else a dead unit's moments fade into denormals, which are slow
		kernel.Mix(mean, beta1, mean, 1-beta1, grad, 0)
		kernel.Times(grad, grad, grad)
		kernel.Mix(square, beta2, square, 1-beta2, grad, 0)
		kernel.Clamp(square, square, 1e-12, math.MaxFloat32)
		kernel.Sqrt(grad, square)
		kernel.Divide(grad, mean, grad)
		kernel.Mix(values, float32(1-rate*decay), values, float32(-rate*unbias), grad, 0)
	}
}
