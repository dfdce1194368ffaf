package fit

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/potts/potts/sdk/kernel"
)

// A Projection maps a vector x to (x − mean)·Axes, which is x·Axes + Offset.
type Projection struct {
	Axes     kernel.Matrix // a column for each axis
	Offset   []float32
	Variance []float32 // of the samples along each axis, falling
}

// PCA finds the samples' dims principal axes, or as many as they have columns.
// It costs rows·cols² and cols³.
func PCA(samples kernel.Matrix, dims int) (Projection, error) {
	n := samples.Cols
	dims = min(dims, n)
	if dims < 1 || samples.Rows == 0 {
		return Projection{}, errors.New("principal components need at least one sample and one dimension")
	}
	mean, _ := Moments(samples)
	scatter := covariance(samples, mean)
	var eigen mat.EigenSym
	if trace := scatter.Trace(); math.IsNaN(trace-trace) || !eigen.Factorize(scatter, true) {
		return Projection{}, errors.New("the samples have no principal components: some are not finite numbers")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	p := Projection{kernel.NewMatrix(n, dims), make([]float32, dims), make([]float32, dims)}
	for axis := range dims {
		p.Variance[axis] = float32(max(0, values[n-1-axis]))
		for i := range n {
			p.Axes.Row(i)[axis] = float32(vectors.At(i, n-1-axis))
		}
	}
	for i, m := range mean {
		kernel.Axpy(p.Offset, -m, p.Axes.Row(i))
	}
	return p, nil
}

// covariance sums blocks in float32 and the blocks' sums in float64.
func covariance(samples kernel.Matrix, mean []float32) *mat.SymDense {
	const blockRows = 1024
	n := samples.Cols
	centred, part, total := kernel.NewMatrix(blockRows, n), kernel.NewMatrix(n, n), make([]float64, n*n)
	for from := 0; from < samples.Rows; from += blockRows {
		block := centred.RowSpan(0, min(blockRows, samples.Rows-from))
		for i := range block.Rows {
			copy(block.Row(i), samples.Row(from+i))
			kernel.Axpy(block.Row(i), -1, mean)
		}
		kernel.MulAT(part, block, block)
		for i, v := range part.Data {
			total[i] += float64(v) / float64(samples.Rows)
		}
	}
	return mat.NewSymDense(n, total)
}

// Apply projects the rows of src into dst.
func (p Projection) Apply(dst, src kernel.Matrix) {
	kernel.Pack(p.Axes).Affine(dst, src, p.Offset)
}
