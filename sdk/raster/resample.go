package raster

import "github.com/potts/potts/sdk/kernel"

// The resampling rule works on each axis alone. A cell of a coarser lattice is
// the mean of the cells that it covers, weighted by area. A cell of a finer one
// is interpolated linearly between the centres of the two nearest cells.

// axisRule is the rule along an axis of length pixels, as a matrix with a row
// for each target cell and a column for each source cell.
func axisRule(length, from, to int) *kernel.Sparse {
	sources, targets := (length+from-1)/from, (length+to-1)/to
	rule := new(kernel.Sparse)
	rule.Grow(targets, sources+2*targets)
	centre := func(i, cell int) float32 { return float32(i*cell+min((i+1)*cell, length)) / 2 }
	source := 0
	for i := range targets {
		if to >= from {
			low, high := i*to, min((i+1)*to, length)
			for s := low / from; s*from < high; s++ {
				rule.Add(s, float32(min((s+1)*from, high)-max(s*from, low))/float32(high-low))
			}
		} else {
			at := centre(i, to)
			for source+1 < sources && centre(source+1, from) <= at {
				source++
			}
			if before := centre(source, from); source+1 < sources && at > before {
				share := (at - before) / (centre(source+1, from) - before)
				rule.Add(source, 1-share)
				rule.Add(source+1, share)
			} else {
				rule.Add(source, 1)
			}
		}
		rule.EndRow()
	}
	return rule
}

// rowRule is the rule along y and z together, for rows that are counted on through the layers.
func rowRule(from, to Lattice) *kernel.Sparse {
	down := axisRule(from.Height, from.Cell, to.Cell)
	if from.Slices() == 1 {
		return down
	}
	through, rows := axisRule(from.Slices(), from.CellSlices(), to.CellSlices()), from.Rows()
	rule := new(kernel.Sparse)
	for layer := range through.Rows() {
		for row := range down.Rows() {
			through.Entries(layer, func(z int, deep float32) {
				down.Entries(row, func(y int, tall float32) { rule.Add(z*rows+y, deep*tall) })
			})
			rule.EndRow()
		}
	}
	return rule
}

// A Resampler reads a field row by row on another lattice, for work that need
// not hold the whole result. Rows are counted on through a volume's layers. It
// is safe for concurrent use.
type Resampler struct {
	src          kernel.Grid
	across, down *kernel.Sparse
}

// Resampler returns a reader of the field on cells of another size.
func (f Field) Resampler(cell int) Resampler { return f.ResamplerOn(f.WithCell(cell)) }

// ResamplerOn returns a reader of the field on cells of a lattice's size and depth.
func (f Field) ResamplerOn(on Lattice) Resampler {
	return Resampler{f.Grid(), axisRule(f.Width, f.Cell, on.Cell), rowRule(f.Lattice, on)}
}

// Axes returns the rule along each axis: a row for each new cell, and a column for each of the field's.
func (r Resampler) Axes() (across, down *kernel.Sparse) { return r.across, r.down }

// AddRow adds one row of resampled cells to dst, which has a row for each.
// scratch has room for a row of the source field.
func (r Resampler) AddRow(dst kernel.Matrix, row int, scratch []float32) {
	r.down.MulRow(scratch, row, r.src.Lines())
	r.across.MulAdd(dst, kernel.View(scratch, r.src.Width, r.src.Channels))
}

// Resample returns the field on cells of another size: averaged if they are
// larger, interpolated if they are smaller, and the field itself if the same.
func (f Field) Resample(cell int) Field { return f.ResampleOn(f.WithCell(cell)) }

// ResampleOn is [Field.Resample] for cells of a lattice's size and depth.
func (f Field) ResampleOn(on Lattice) Field {
	if f.SameCells(on) {
		return f
	}
	on.Frame = f.Frame
	out := NewField(on, f.Channels)
	rows, scratch := f.ResamplerOn(on), kernel.NewMatrix(f.Cols(), f.Channels)
	for y := range rows.down.Rows() {
		rows.down.MulRow(scratch.Data, y, rows.src.Lines())
		rows.across.Mul(out.Grid().Line(y), scratch)
	}
	return out
}

// AddResampled adds src, resampled to f's lattice, to f's channels from first on.
func (f Field) AddResampled(src Field, first int) {
	rows, out := src.ResamplerOn(f.Lattice), f.Grid()
	scratch := make([]float32, src.Cols()*src.Channels)
	for y := range out.Height {
		rows.AddRow(out.Line(y).ColSpan(first, first+src.Channels), y, scratch)
	}
}

// AddGradient is the backward pass of [Field.AddResampled]. f is the gradient
// for that call's src, and gains its share of grad's channels from first on.
func (f Field) AddGradient(grad Field, first int) {
	forward, in := f.ResamplerOn(grad.Lattice), grad.Grid()
	across, line := forward.across.Transposed(f.Cols()), kernel.NewMatrix(f.Cols(), f.Channels)
	for y := range in.Height {
		across.Mul(line, in.Line(y).ColSpan(first, first+f.Channels))
		forward.down.Entries(y, func(row int, weight float32) { kernel.Axpy(f.Row(row), weight, line.Data) })
	}
}

// Gather writes the vectors that f would have at the listed cells, were it
// resampled to that cell size. The i-th goes to dst[i*stride:].
func (f Field) Gather(dst []float32, stride, cell int, cells []int32) {
	f.GatherOn(dst, stride, f.WithCell(cell), cells)
}

// GatherOn is [Field.Gather] for cells of a lattice's size and depth.
func (f Field) GatherOn(dst []float32, stride int, on Lattice, cells []int32) {
	rule, width := f.ResamplerOn(on), f.Cols()
	var blend kernel.Sparse
	for _, at := range cells {
		rule.down.Entries(int(at)/rule.across.Rows(), func(y int, tall float32) {
			rule.across.Entries(int(at)%rule.across.Rows(), func(x int, wide float32) { blend.Add(y*width+x, tall*wide) })
		})
		blend.EndRow()
	}
	blend.Mul(kernel.Matrix{Rows: len(cells), Cols: f.Channels, Stride: stride, Data: dst}, f.Matrix())
}

// Finest returns the finest of the fields' lattices along each axis, and their channels in all.
func Finest(fields []Field) (on Lattice, channels int) {
	on = fields[0].Lattice
	for _, f := range fields {
		on.Cell, on.CellDepth = min(on.Cell, f.Cell), min(on.CellDepth, f.CellDepth)
		channels += f.Channels
	}
	return on, channels
}

// Join puts the fields' channels side by side on the finest of their lattices.
// A single field is returned as it is.
func Join(fields []Field) Field {
	if len(fields) == 1 {
		return fields[0]
	}
	out, first := NewField(Finest(fields)), 0
	for _, f := range fields {
		out.AddResampled(f, first)
		first += f.Channels
	}
	return out
}

// Split is the backward pass of [Join]: it adds the gradient for the joined
// field to the gradients for its parts. A part with no Data is passed over.
func Split(parts []Field, grad Field) {
	first := 0
	for _, part := range parts {
		if part.Data != nil {
			part.AddGradient(grad, first)
		}
		first += part.Channels
	}
}
