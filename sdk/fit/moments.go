// Package fit holds the estimators that stages share: means and deviations,
// principal components, k-means, Gaussian mixtures and logistic regression.
//
// Samples are the rows of a matrix. What is fitted is a plain struct of exported
// fields, so that it can be part of a stage's state. Results do not depend on
// the number of threads.
package fit

import (
	"math"

	"github.com/potts/potts/sdk/kernel"
)

// Moments returns the mean and the standard deviation of each column.
func Moments(samples kernel.Matrix) (mean, deviation []float32) {
	mean, deviation = make([]float32, samples.Cols), make([]float32, samples.Cols)
	if samples.Rows == 0 {
		return mean, deviation
	}
	// Sums are taken about the first sample, so a constant column has no deviation at all.
	origin, n := samples.Row(0), float64(samples.Rows)
	sums, squares := make([]float64, samples.Cols), make([]float64, samples.Cols)
	for i := range samples.Rows {
		for j, v := range samples.Row(i) {
			d := float64(v - origin[j])
			sums[j] += d
			squares[j] += d * d
		}
	}
	for j, sum := range sums {
		mean[j] = origin[j] + float32(sum/n)
		deviation[j] = float32(math.Sqrt(max(0, squares[j]/n-sum*sum/(n*n))))
	}
	return mean, deviation
}

// A Scaler gives each column a mean of 0 and a deviation of 1. A column that was
// constant when it was fitted becomes 0.
type Scaler struct {
	Mean, Scale []float32
}

// Standardise fits a Scaler.
func Standardise(samples kernel.Matrix) Scaler {
	mean, scale := Moments(samples)
	for j, deviation := range scale {
		scale[j] = 0
		if deviation > max(1e-5*float32(math.Abs(float64(mean[j]))), 1e-12) { // less is rounding error
			scale[j] = 1 / deviation
		}
	}
	return Scaler{mean, scale}
}

// Apply scales the rows of src into dst, which may be src.
func (s Scaler) Apply(dst, src kernel.Matrix) {
	for i := range src.Rows {
		row := dst.Row(i)
		kernel.Mix(row, 1, src.Row(i), -1, s.Mean, 0)
		kernel.Times(row, row, s.Scale)
	}
}

// Fold changes the map x·weights + offsets, which reads scaled values, to one that does the scaling itself.
func (s Scaler) Fold(weights kernel.Matrix, offsets []float32) {
	for i, scale := range s.Scale {
		row := weights.Row(i)
		kernel.Scale(row, scale, row)
		kernel.Axpy(offsets, -s.Mean[i], row)
	}
}
