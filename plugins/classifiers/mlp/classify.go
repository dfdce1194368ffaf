package mlp

import (
	"fmt"
	"sync"

	"github.com/potts/potts/plugins/internal/pages"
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
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	fine, coarse := m.project(c.Threads, in, on.Cell, w)
	out := c.NewField(on, c.Classes)
	const cellsAtOnce = 2048 // for a thread
	parallel.Spans(c.Threads, on.Rows(), max(1, cellsAtOnce/on.Cols()), func(_, from, to int) {
		own := rowWorkspaces.Get().(*workspace)
		defer rowWorkspaces.Put(own)
		for y := from; y < to; y++ {
			m.classifyRow(out, y, fine, coarse, own)
		}
	})
	return out, nil
}

// A workspace has numbered matrices, which hold whatever was there before.
type workspace []pages.Room

func (w *workspace) matrix(i, rows, cols int) kernel.Matrix {
	for len(*w) <= i {
		*w = append(*w, nil)
	}
	return (*w)[i].Matrix(rows, cols)
}

var (
	workspaces    = sync.Pool{New: func() any { return new(workspace) }}
	rowWorkspaces = sync.Pool{New: workspaces.New}
)

func (m *mlp) classifyRow(out raster.Field, y int, fine []part, coarse []raster.Resampler, w *workspace) {
	cols, bias := out.Cols(), m.Network[0].Bias
	values, scratch := w.matrix(0, cols, len(bias)), w.matrix(1, cols, len(bias))
	addParts(values, kernel.Repeated(bias, cols), fine, y*cols)
	for _, hidden := range coarse {
		hidden.AddRow(values, y, scratch.Data)
	}
	for i, weights := range m.packed.later {
		if i == 0 {
			rectify(values.Data)
		}
		bias = m.Network[i+1].Bias
		next := w.matrix((i+1)%2, cols, len(bias))
		weights.Product(next, values, kernel.Extras{Start: kernel.Repeated(bias, cols), Rectify: i+1 < len(m.packed.later)})
		values = next
	}
	kernel.LogSoftmax(out.Row(y), values.Data, out.Channels)
}

// addParts sets sums to start, plus what the parts give the first layer in their cells from the first on.
func addParts(sums, start kernel.Matrix, parts []part, first int) {
	for _, p := range parts {
		p.weights.Product(sums, p.Matrix().RowSpan(first, first+sums.Rows), kernel.Extras{Start: start})
		start = sums
	}
}

// project returns the inputs that have the given cell size, and for each coarser
// lattice what its inputs add to the first layer, in the workspace's memory.
func (m *mlp) project(threads int, in []raster.Field, cell int, w *workspace) (fine []part, coarse []raster.Resampler) {
	const cellsAtOnce = 192 // whose sums stay in the cache from input to input
	parts := map[int][]part{}
	var lattices []raster.Lattice
	for i, field := range in {
		if field.Cell != cell && parts[field.Cell] == nil {
			lattices = append(lattices, field.Lattice)
		}
		parts[field.Cell] = append(parts[field.Cell], part{field, m.packed.first[i]})
	}
	for i, on := range lattices {
		sums := w.matrix(i, on.Cells(), len(m.Network[0].Bias))
		parallel.Spans(threads, sums.Rows, cellsAtOnce, func(_, from, to int) {
			addParts(sums.RowSpan(from, to), kernel.Matrix{}, parts[on.Cell], from)
		})
		coarse = append(coarse, raster.Field{Lattice: on, Channels: sums.Cols, Data: sums.Data}.Resampler(cell))
	}
	return parts[cell], coarse
}
