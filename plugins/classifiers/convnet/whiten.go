package convnet

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

// mostWhitened is the most values that a convolution may read and still be whitened, which costs their square at each step.
const mostWhitened = 256

// whitening returns a basis in which the values that a convolution reads from the inputs are
// uncorrelated and equally strong. Neighbouring pixels are so alike that fine texture would
// otherwise take most of the training to be noticed. The basis is folded into the weights, and costs nothing in prediction.
func (t *trainer) whitening(c *convolution, random *rand.Rand) (kernel.Matrix, error) {
	const (
		crops, cellsPerCrop = 64, 64
		noise               = 0.003 // a variance, of standardised inputs, below which nothing is amplified further
	)
	values, samples := &t.workers[0].values, kernel.NewMatrix(crops*cellsPerCrop, c.fanIn())
	src := values.tensors[c.source]
	for crop := range crops {
		e, v := t.crops.draw(random)
		t.read(values, e.inputs, v)
		src.clearPadding()
		for i := range cellsPerCrop {
			x, y, z := inner(src.size.X, random), inner(src.size.Y, random), inner(src.size.Z, random)
			c.products(src, src, band{z, y, y + 1}, func(p product) {
				for tap := range p.count {
					copy(samples.Row(crop*cellsPerCrop + i)[tap*p.in.Cols:], p.view(tap).Row(x))
				}
			})
		}
	}
	principal, err := fit.PCA(samples, samples.Cols)
	for axis, variance := range principal.Variance {
		for i := range samples.Cols {
			principal.Axes.Row(i)[axis] /= float32(math.Sqrt(float64(variance) + noise))
		}
	}
	return principal.Axes, err
}

// inner draws one of n cells that is not at either end, if there is one. The ends lie beside padding.
func inner(n int, random *rand.Rand) int {
	if n <= 2 {
		return 0
	}
	return 1 + random.IntN(n-2)
}
