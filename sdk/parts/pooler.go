package parts

import (
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A Pooler sums a field, as if it were first resampled to pixels. The field must
// be finite. A Pooler is for one goroutine.
type Pooler struct {
	summer
	field        kernel.Grid
	across, down axis
	strip        []float32
}

// NewPooler returns a pooler of a field that has the graph's frame.
func NewPooler(p *energy.Parts, f raster.Field) *Pooler {
	across, down := f.Resampler(1).Axes()
	return &Pooler{
		summer: newSummer(p, f.Channels), field: f.Grid(),
		across: axis{p, across, map[[2]int32]*span{}}, down: axis{p, down, map[[2]int32]*span{}},
		strip: make([]float32, p.Side*f.Cols()*f.Channels),
	}
}

// Sums returns a node's sums, which last until the next call.
func (p *Pooler) Sums(node int) Sums {
	across, down, window, strip := p.window(node)
	down.weights.Mul(strip, window)
	for y := range p.Side {
		across.weights.Mul(p.cells.RowSpan(y*p.Side, (y+1)*p.Side), kernel.View(strip.Row(y), across.cells, p.field.Channels))
	}
	return p.total()
}

// Spread is the backward pass of [Pooler.Sums], for a pooler whose field is the
// gradient. fill is given zeros, and sets them to the gradient for the node's sums.
func (p *Pooler) Spread(node int, fill func(Sums)) {
	p.sums.Clear()
	fill(p.sums)
	kernel.MulAT(p.cells, p.members, p.sums.Matrix)
	across, down, window, strip := p.window(node)
	back := across.weights.Transposed(across.cells)
	for y := range p.Side {
		back.Mul(kernel.View(strip.Row(y), across.cells, p.field.Channels), p.cells.RowSpan(y*p.Side, (y+1)*p.Side))
	}
	down.weights.Transposed(down.cells).MulAdd(window, strip)
}

// window returns the lines of the field that a node reads, and room for as wide
// a line for each row of the templates.
func (p *Pooler) window(node int) (across, down *span, window, strip kernel.Matrix) {
	box, n := p.Boxes[node], p.field.Channels
	across, down = p.across.span(box.Left, box.Right), p.down.span(box.Top, box.Bottom)
	window = p.field.Lines().RowSpan(down.first, down.first+down.cells).ColSpan(across.first*n, (across.first+across.cells)*n)
	return across, down, window, kernel.View(p.strip, p.Side, window.Cols)
}

// An axis remembers its spans, since a whole row or column of nodes shares one.
type axis struct {
	parts    *energy.Parts
	toPixels *kernel.Sparse
	spans    map[[2]int32]*span
}

// A span takes cells of the field, from first on, to the templates' cells of one side of a box.
type span struct {
	first, cells int
	weights      kernel.Sparse
}

func (a *axis) span(low, high int32) *span {
	if s, ok := a.spans[[2]int32{low, high}]; ok {
		return s
	}
	var read []int
	for _, pixel := range []int32{low, high - 1} {
		a.toPixels.Entries(int(pixel), func(cell int, _ float32) { read = append(read, cell) })
	}
	s := &span{first: slices.Min(read), cells: slices.Max(read) - slices.Min(read) + 1}
	weights := kernel.NewMatrix(a.parts.Side, s.cells)
	for pixel := low; pixel < high; pixel++ {
		row := weights.Row(a.parts.TemplateCell(pixel, low, high))
		a.toPixels.Entries(int(pixel), func(cell int, weight float32) { row[cell-s.first] += weight / float32(high-low) })
	}
	for i := range weights.Rows {
		for cell, weight := range weights.Row(i) {
			if weight != 0 {
				s.weights.Add(cell, weight)
			}
		}
		s.weights.EndRow()
	}
	a.spans[[2]int32{low, high}] = s
	return s
}

// Finite returns a copy of a field of log-probabilities that can be pooled. The
// log of zero becomes merely very low, so that other terms can overrule it.
func Finite(f raster.Field) raster.Field {
	const lowest = -1e3
	finite := raster.NewField(f.Lattice, f.Channels)
	kernel.Clamp(finite.Data, f.Data, lowest, -lowest)
	return finite
}
