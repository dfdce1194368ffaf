package convnet

import (
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A reader makes the rows of a window's inputs at one level. It gives what training reads from the
// thinned fields through a view as stored, but takes the axes one at a time, and so thins as it goes.
type reader struct {
	level   Level
	corner  raster.Point // the window's, in the level's cells
	sources []source
	scaling scaling
	down    kernel.Sparse
}

// A source is a field that enters at the reader's level.
type source struct {
	thinned  raster.Lattice
	thinning *kernel.Sparse  // from the field's rows to the thinned ones
	lines    kernel.Matrix   // the field's rows, as far as the window reads them
	line     kernel.Matrix   // a blend of those, with a row for each cell
	across   []kernel.Sparse // from a line to the level's cells, for each column of a patch
}

func (n *network) newReader(fields []raster.Field, level int, w window) reader {
	cells := n.shrunk(w.size, level).X
	r := reader{level: n.Levels[level], corner: n.shrunk(w.corner, level), scaling: n.scaling(level, asStored, cells)}
	for i, in := range n.Inputs {
		if in.Level == level {
			r.sources = append(r.sources, r.newSource(fields[i], n.thinned(fields[i].Lattice), in.Patch, cells))
		}
	}
	return r
}

func (r *reader) newSource(f raster.Field, thinned raster.Lattice, patch, cells int) source {
	thinningAcross, thinning := f.ResamplerOn(thinned).Axes()
	s := source{thinned: thinned, thinning: thinning, across: make([]kernel.Sparse, patch)}
	var read []int // the field's columns, of which the first is the least
	for part := range s.across {
		for x := range cells {
			blend(r.centre(r.corner.X+x, part, patch)/float64(thinned.Cell), thinned.Cols(), func(cell int, share float32) {
				thinningAcross.Entries(cell, func(col int, weight float32) {
					read = append(read, col)
					s.across[part].Add(col-read[0], share*weight)
				})
			})
			s.across[part].EndRow()
		}
	}
	left, right := read[0], slices.Max(read)+1
	s.lines, s.line = f.Grid().Lines().ColSpan(left*f.Channels, right*f.Channels), kernel.NewMatrix(right-left, f.Channels)
	return s
}

// centre is that of one part of a cell's patch along an axis, in pixels.
func (r *reader) centre(cell, part, patch int) float64 {
	return (float64(cell) + (float64(part)+0.5)/float64(patch)) * float64(r.level.Cell)
}

// blend visits the one or two of n cells that are interpolated at a position.
func blend(position float64, n int, visit func(cell int, share float32)) {
	cell, next := between(position, n)
	visit(cell, 1-next)
	if next > 0 {
		visit(cell+1, next)
	}
}

func (r *reader) read(row kernel.Matrix, z, y int) {
	slice, first := (float64(r.corner.Z+z)+0.5)*float64(r.level.CellDepth), 0
	for _, s := range r.sources {
		on, patch := s.thinned, len(s.across)
		for part := range patch {
			r.down.Reset()
			blend(slice/float64(on.CellSlices()), on.Layers(), func(layer int, deep float32) {
				blend(r.centre(r.corner.Y+y, part, patch)/float64(on.Cell), on.Rows(), func(line int, tall float32) {
					s.thinning.Entries(layer*on.Rows()+line, func(from int, weight float32) { r.down.Add(from, deep*tall*weight) })
				})
			})
			r.down.EndRow()
			r.down.MulRow(s.line.Data, 0, s.lines)
			for i := range s.across {
				s.across[i].Mul(row.ColSpan(first, first+s.line.Cols), s.line)
				first += s.line.Cols
			}
		}
	}
	r.scaling.apply(row.Data)
}
