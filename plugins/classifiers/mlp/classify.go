package mlp

import (
	"fmt"
	"sync"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
	"github.com/potts/potts/sdk/raster"
)

// A part is an input with its rows of the first layer's weights.
type part struct {
	raster.Field
	weights *kernel.Packed
}

// packing holds the weights, laid out when the inputs' widths are first seen.
type packing struct {
	once         sync.Once
	first, later []*kernel.Packed // the first layer's for each input, and each later layer's
}

func (m *mlp) Prepare() error {
	m.packed = new(packing)
	return nil
}

func (m *mlp) pack(in []raster.Field) {
	first := 0
	for _, field := range in {
		m.packed.first = append(m.packed.first, m.precision().Pack(m.Network[0].Weights.RowSpan(first, first+field.Channels)))
		first += field.Channels
	}
	for _, layer := range m.Network[1:] {
		m.packed.later = append(m.packed.later, m.precision().Pack(layer.Weights))
	}
}

// Classify runs the network. Resampling is linear, so a coarse input can be
// multiplied by its weights first and resampled after, to the same effect.
func (m *mlp) Classify(c *sdk.Call, in []raster.Field) (raster.Field, error) {
	if m.Channels != nil {
		in = in[:m.Inputs]
	}
	on, channels := raster.Finest(in)
	if want := m.Network[0].Weights.Rows; channels != want {
		return raster.Field{}, fmt.Errorf("its inputs have %d channels, and it was fitted on %d", channels, want)
	}
	m.packed.once.Do(func() { m.pack(in) })
	fine, coarse := m.project(c.Threads, in, on.Cell)
	out := c.NewField(on, c.Classes)
	buffers := make([][]kernel.Matrix, max(c.Threads, 1))
	parallel.For(c.Threads, on.Rows(), func(worker, y int) {
		if buffers[worker] == nil {
			buffers[worker] = m.rowBuffers(on.Cols())
		}
		scratch, outputs := buffers[worker][0], buffers[worker][1:]
		fine[0].weights.Affine(outputs[0], fine[0].Grid().Line(y), m.Network[0].Bias)
		for _, p := range fine[1:] {
			p.weights.MulAdd(outputs[0], p.Grid().Line(y))
		}
		for _, hidden := range coarse {
			hidden.AddRow(outputs[0], y, scratch.Data)
		}
		for i, weights := range m.packed.later {
			if i == 0 {
				rectify(outputs[0].Data)
			}
			bias := kernel.Repeated(m.Network[i+1].Bias, on.Cols())
			weights.Product(outputs[i+1], outputs[i], kernel.Extras{Start: bias, Rectify: i+2 < len(outputs)})
		}
		kernel.LogSoftmax(out.Row(y), outputs[len(outputs)-1].Data, c.Classes)
	})
	return out, nil
}

// rowBuffers are scratch space for resampling a row of cells, then the row's output from each layer.
func (m *mlp) rowBuffers(cols int) []kernel.Matrix {
	buffers := []kernel.Matrix{kernel.NewMatrix(cols, len(m.Network[0].Bias))}
	for _, layer := range m.Network {
		buffers = append(buffers, kernel.NewMatrix(cols, len(layer.Bias)))
	}
	return buffers
}

// project returns the inputs that have the given cell size, and for each coarser
// lattice what its inputs add to the first layer.
func (m *mlp) project(threads int, in []raster.Field, cell int) (fine []part, coarse []raster.Resampler) {
	sums := map[int]raster.Field{}
	for i, field := range in {
		p := part{field, m.packed.first[i]}
		if p.Cell == cell {
			fine = append(fine, p)
			continue
		}
		sum, ok := sums[p.Cell]
		if !ok {
			sum = raster.NewField(p.Lattice, len(m.Network[0].Bias))
			sums[p.Cell], coarse = sum, append(coarse, sum.Resampler(cell))
		}
		parallel.Spans(threads, p.Cells(), 960, func(_, from, to int) {
			p.weights.MulAdd(sum.Matrix().RowSpan(from, to), p.Matrix().RowSpan(from, to))
		})
	}
	return fine, coarse
}
