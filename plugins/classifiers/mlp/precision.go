package mlp

import (
	"slices"

	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
)

const half, full = "bfloat16", "float32"

// precision is full for a model that was saved without one.
func (m *mlp) precision() kernel.Precision {
	if m.Precision == half {
		return kernel.Half
	}
	return kernel.Full
}

// choosePrecision is half if that gives nearly all samples the same label. It may not,
// if the classes differ by little in an input that is far from zero.
func (m *mlp) choosePrecision(samples *store, scaler fit.Scaler) string {
	const tried, leastAgreement = 4096, 0.998
	inputs := kernel.NewMatrix(min(tried, len(samples.labels)), samples.channels)
	for i := range inputs.Rows {
		row := inputs.Row(i)
		samples.read(row, i*len(samples.labels)/inputs.Rows)
		for j, scale := range scaler.Scale {
			if scale != 0 {
				row[j] = row[j]/scale + scaler.Mean[j]
			}
		}
	}
	exact, rounded := m.labels(inputs, func([]float32) {}), m.labels(inputs, kernel.Round)
	agreed := 0
	for i := range exact {
		if exact[i] == rounded[i] {
			agreed++
		}
	}
	if float64(agreed) < leastAgreement*float64(inputs.Rows) {
		return full
	}
	return half
}

// labels runs the network on rows of inputs, which it overwrites. Both factors of each product pass through round.
func (m *mlp) labels(values kernel.Matrix, round func([]float32)) []int32 {
	for i, layer := range m.Network {
		weights, next := layer.Weights, kernel.NewMatrix(values.Rows, len(layer.Bias))
		weights.Data = slices.Clone(weights.Data)
		round(weights.Data)
		round(values.Data)
		kernel.Pack(weights).Product(next, values, kernel.Extras{Start: kernel.Repeated(layer.Bias, next.Rows), Rectify: i+1 < len(m.Network)})
		values = next
	}
	labels := make([]int32, values.Rows)
	kernel.ArgMaxRows(labels, values)
	return labels
}
