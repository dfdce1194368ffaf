package mlp

import (
	"fmt"
	"slices"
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
	out, first := c.NewUnsetField(on, c.Classes), m.newFirstLayer(in, on)
	const leastRows = 16 // for a thread, which multiplies the coarse rows around its own too
	threads := max(c.Threads, 1)
	parallel.Spans(threads, on.Rows(), max((on.Rows()+threads-1)/threads, leastRows), func(_, from, to int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		w.start(first)
		for y := from; y < to; y++ {
			m.laterLayers(out.Grid().Line(y), first.row(y, w), w)
		}
	})
	return out, nil
}

// A workspace is one thread's scratch space.
type workspace struct {
	values  [2]pages.Room // the layers take turns
	coarse  []pages.Ring  // what each coarse lattice adds to the first layer, in its last two rows
	blended pages.Room
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) start(f *firstLayer) {
	w.coarse = slices.Grow(w.coarse[:0], len(f.coarse))[:len(f.coarse)]
	for i, g := range f.coarse {
		w.coarse[i].Start(2, g.cols*len(f.bias))
	}
}

// laterLayers takes the first layer's values to log-probabilities.
func (m *mlp) laterLayers(out, values kernel.Matrix, w *workspace) {
	for i, weights := range m.packed.later {
		bias := m.Network[i+1].Bias
		next := w.values[(i+1)%2].Matrix(values.Rows, len(bias))
		weights.Product(next, values, kernel.Extras{Start: kernel.Repeated(bias, values.Rows), Rectify: i+1 < len(m.packed.later)})
		values = next
	}
	kernel.LogSoftmax(out.Data, values.Data, out.Cols)
}

// A firstLayer reads the inputs of one image.
type firstLayer struct {
	bias   []float32
	fine   group
	coarse []group
	// across takes a row of each coarse lattice, one after another and followed by the bias, to their sum on the fine one.
	across kernel.Sparse
}

// A group is the inputs that share a lattice.
type group struct {
	parts []part
	cols  int
	down  *kernel.Sparse // from its rows to the fine ones
}

func (m *mlp) newFirstLayer(in []raster.Field, on raster.Lattice) *firstLayer {
	f := &firstLayer{bias: m.Network[0].Bias, fine: group{cols: on.Cols()}}
	var rules []*kernel.Sparse
	for i, field := range in {
		g := &f.fine
		if field.Cell != on.Cell {
			at := slices.IndexFunc(f.coarse, func(g group) bool { return g.parts[0].Cell == field.Cell })
			if at < 0 {
				across, down := field.Resampler(on.Cell).Axes()
				at, rules, f.coarse = len(f.coarse), append(rules, across), append(f.coarse, group{cols: field.Cols(), down: down})
			}
			g = &f.coarse[at]
		}
		g.parts = append(g.parts, part{field, m.packed.first[i]})
	}
	for x := range on.Cols() {
		first := 0
		for i, rule := range rules {
			rule.Entries(x, func(col int, weight float32) { f.across.Add(first+col, weight) })
			first += f.coarse[i].cols
		}
		f.across.Add(first, 1)
		f.across.EndRow()
	}
	return f
}

// row returns the layer's rectified values in one row of cells.
func (f *firstLayer) row(y int, w *workspace) kernel.Matrix {
	values, start := w.values[0].Matrix(f.fine.cols, len(f.bias)), kernel.Repeated(f.bias, f.fine.cols)
	if f.coarse != nil {
		f.across.Mul(values, f.blend(y, w))
		start = values
	}
	f.fine.multiply(values, start, y, true)
	return values
}

// blend returns what across reads for a fine row.
func (f *firstLayer) blend(y int, w *workspace) kernel.Matrix {
	rows := 1
	for _, g := range f.coarse {
		rows += g.cols
	}
	blended, first := w.blended.Matrix(rows, len(f.bias)), 0
	for i, g := range f.coarse {
		ring := &w.coarse[i]
		ring.Blend(blended.Data[first*len(f.bias):][:ring.Lines.Cols], g.down, y, y+1, func(line []float32, row int) {
			g.multiply(kernel.View(line, g.cols, len(f.bias)), kernel.Matrix{}, row, false)
		})
		first += g.cols
	}
	copy(blended.Row(first), f.bias)
	return blended
}

// multiply sets sums to start, plus what one row of the group gives the first layer.
func (g group) multiply(sums, start kernel.Matrix, y int, rectify bool) {
	for i, p := range g.parts {
		p.weights.Product(sums, p.Grid().Line(y), kernel.Extras{Start: start, Rectify: rectify && i == len(g.parts)-1})
		start = sums
	}
}
