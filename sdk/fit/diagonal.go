package fit

import (
	"math"
	"math/rand/v2"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// A DiagonalMixture is a mixture of Gaussians whose axes are the columns. It
// works on samples and their squares in float32, so standardise them first.
type DiagonalMixture struct {
	Weights          []float32
	Means, Variances kernel.Matrix // a row for each component
}

// Diagonal fits a mixture of k components by rounds of EM from a k-means start.
// No variance falls below floor.
func Diagonal(samples kernel.Matrix, k, rounds int, floor float32, random *rand.Rand, threads int) DiagonalMixture {
	const startRounds, span = 5, 2048
	dims := samples.Cols
	m := DiagonalMixture{make([]float32, k), KMeans(samples, k, startRounds, random, threads), kernel.NewMatrix(k, dims)}
	_, deviations := Moments(samples)
	for j := range k {
		m.Weights[j] = 1 / float32(k)
		for d, deviation := range deviations {
			m.Variances.Row(j)[d] = max(deviation*deviation/2, floor)
		}
	}
	spans := make([]kernel.Matrix, (samples.Rows+span-1)/span)
	for range rounds {
		parallel.Spans(threads, samples.Rows, span, func(_, from, to int) {
			spans[from/span] = m.Statistics(samples.RowSpan(from, to))
		})
		total := kernel.NewMatrix(k, 2*dims+1)
		for _, s := range spans {
			kernel.Axpy(total.Data, 1, s.Data)
		}
		for j := range k {
			sums := total.Row(j)
			count := sums[2*dims]
			m.Weights[j] = (count + 1) / float32(samples.Rows+k)
			if count < 1 {
				continue // too little to estimate from, so it stays where it is
			}
			for d := range dims {
				mean := sums[d] / count
				m.Means.Row(j)[d], m.Variances.Row(j)[d] = mean, max(sums[dims+d]/count-mean*mean, floor)
			}
		}
	}
	return m
}

// Statistics returns a row for each component: the sums of x, of x² and of 1
// over the samples, each weighted by the component's share of the sample.
func (m *DiagonalMixture) Statistics(samples kernel.Matrix) kernel.Matrix {
	k, dims := len(m.Weights), samples.Cols
	// The log-density of a component is linear in [x, x², 1].
	coefficients := kernel.NewMatrix(k, 2*dims+1)
	for j, weight := range m.Weights {
		row, constant := coefficients.Row(j), math.Log(float64(weight))
		for d, variance := range m.Variances.Row(j) {
			mean := m.Means.Row(j)[d]
			row[d], row[dims+d] = mean/variance, -0.5/variance
			constant -= (float64(mean*mean/variance) + math.Log(float64(variance))) / 2
		}
		row[2*dims] = float32(constant)
	}
	powers := kernel.NewMatrix(samples.Rows, 2*dims+1)
	for i := range samples.Rows {
		x, row := samples.Row(i), powers.Row(i)
		copy(row, x)
		kernel.Times(row[dims:2*dims], x, x)
		row[2*dims] = 1
	}
	shares := kernel.NewMatrix(samples.Rows, k)
	kernel.MulBT(shares, powers, coefficients)
	kernel.Softmax(shares.Data, shares.Data, k)
	for i, share := range shares.Data {
		if share < 1e-12 {
			shares.Data[i] = 0 // or its products are denormal, and slow
		}
	}
	sums := kernel.NewMatrix(k, 2*dims+1)
	kernel.MulAT(sums, shares, powers)
	return sums
}
