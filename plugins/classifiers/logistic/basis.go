package logistic

import (
	"math"

	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// A basis is the coordinates that the weights apply to: the inputs standardised,
// then multiplied by Axes. Gradient methods converge in far fewer steps there.
// It is folded into the weights, so fields are never converted.
type basis struct {
	Scaler fit.Scaler
	Axes   kernel.Matrix // square; empty if the inputs are only standardised
}

const (
	// mostDecorrelated bounds the cost of Axes, which is cubic in the channels.
	mostDecorrelated = 512
	// ridge is added to each axis's variance, so that axes of mere noise stay small.
	ridge = 0.02
	// covarianceSamples for each channel are enough for a rough whitening.
	covarianceSamples = 64
)

// whiten fits a basis, and converts the samples to it in place.
func whiten(samples kernel.Matrix, threads int) (basis, error) {
	n, few := samples.Cols, samples
	if every := samples.Rows / (covarianceSamples * n); every > 1 {
		few.Rows, few.Stride = samples.Rows/every, samples.Stride*every
	}
	b := basis{Scaler: fit.Standardise(samples)}
	b.Scaler.Apply(samples, samples)
	if n > mostDecorrelated {
		return b, nil
	}
	components, err := fit.PCA(few, n)
	if err != nil {
		return b, err
	}
	b.Axes = components.Axes
	for axis, variance := range components.Variance {
		for i := range n {
			b.Axes.Row(i)[axis] /= float32(math.Sqrt(float64(variance) + ridge))
		}
	}
	const block = 192
	packed, scratch := kernel.Pack(b.Axes), kernel.NewMatrix(max(threads, 1)*block, n)
	parallel.Spans(threads, samples.Rows, block, func(worker, from, to int) {
		turned := scratch.RowSpan(worker*block, worker*block+to-from)
		packed.Mul(turned, samples.RowSpan(from, to))
		samples.RowSpan(from, to).CopyFrom(turned)
	})
	return b, nil
}

// onInputs returns the weights and biases that, on the inputs as they come, give
// the scores that w gives in the basis.
func (b *basis) onInputs(w []float64) (weights kernel.Matrix, bias []float32) {
	n := len(b.Scaler.Mean)
	weights = kernel.NewMatrix(len(w)/(n+1), n)
	bias = make([]float32, weights.Rows)
	given := make([]float32, n)
	for class := range bias {
		row := weights.Row(class)
		for j, weight := range w[class*(n+1):][:n] {
			given[j], row[j] = float32(weight), float32(weight)
		}
		for j := range b.Axes.Rows {
			row[j] = kernel.Dot(b.Axes.Row(j), given)
		}
		kernel.Times(row, row, b.Scaler.Scale)
		bias[class] = float32(w[class*(n+1)+n]) - kernel.Dot(row, b.Scaler.Mean)
	}
	return weights, bias
}

// addGradient is the backward pass of onInputs. It overwrites forWeights.
func (b *basis) addGradient(forW []float64, forWeights kernel.Matrix, forBias []float32) {
	n := forWeights.Cols
	for class, slope := range forBias {
		row := forWeights.Row(class)
		kernel.Axpy(row, -slope, b.Scaler.Mean)
		kernel.Times(row, row, b.Scaler.Scale)
	}
	turned := forWeights
	if b.Axes.Rows > 0 {
		turned = kernel.NewMatrix(forWeights.Rows, n)
		kernel.Mul(turned, forWeights, b.Axes)
	}
	for class, slope := range forBias {
		for j, v := range turned.Row(class) {
			forW[class*(n+1)+j] += float64(v)
		}
		forW[class*(n+1)+n] += float64(slope)
	}
}
