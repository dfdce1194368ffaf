package mlp

import (
	"slices"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A firstLayer reads the inputs of one image. Resampling is linear, so a coarse
// input can be multiplied by its weights first and resampled after, to the same effect.
type firstLayer struct {
	on     raster.Lattice
	bias   []float32
	fine   []part
	coarse []group
	// across takes a row of each coarse lattice, one after another and followed by the bias, to their sum on the fine one.
	across     kernel.Sparse
	coarseCols int           // of all those lattices
	identity   kernel.Sparse // on a fine row
}

// A part is an input with its rows of the first layer's weights.
type part struct {
	raster.Field
	weights *kernel.Packed
}

// A group is the inputs that share a coarse lattice.
type group struct {
	parts        []part
	first, cols  int            // its place among the coarse columns
	across, down *kernel.Sparse // from its cells to the fine ones
}

func (m *mlp) newFirstLayer(in []raster.Field, on raster.Lattice) *firstLayer {
	f := &firstLayer{on: on, bias: m.Network[0].Bias}
	for i, field := range in {
		p, at := part{field, m.packed.first[i]}, slices.IndexFunc(f.coarse, func(g group) bool { return g.parts[0].Cell == field.Cell })
		switch {
		case field.Cell == on.Cell:
			f.fine = append(f.fine, p)
		case at >= 0:
			f.coarse[at].parts = append(f.coarse[at].parts, p)
		default:
			across, down := field.Resampler(on.Cell).Axes()
			f.coarse = append(f.coarse, group{[]part{p}, f.coarseCols, field.Cols(), across, down})
			f.coarseCols += field.Cols()
		}
	}
	for x := range on.Cols() {
		for _, g := range f.coarse {
			g.across.Entries(x, func(col int, weight float32) { f.across.Add(g.first+col, weight) })
		}
		f.across.Add(f.coarseCols, 1)
		f.across.EndRow()
		f.identity.Add(x, 1)
		f.identity.EndRow()
	}
	return f
}

func (s *scorer) start(m *mlp, f *firstLayer) {
	const keptRows = 3 // the two around a fine row, and one more for a step back
	s.model, s.first = m, f
	s.coarse = slices.Grow(s.coarse[:0], len(f.coarse))[:len(f.coarse)]
	for i, g := range f.coarse {
		s.coarse[i].Start(keptRows, g.cols*len(f.bias))
	}
	s.blended = s.blendedRoom.Matrix(f.coarseCols+1, len(f.bias))
	copy(s.blended.Row(f.coarseCols), f.bias)
}

// moveTo makes a row the present one.
func (s *scorer) moveTo(y int) {
	s.y = y
	for i, g := range s.first.coarse {
		s.coarse[i].Blend(s.blended.RowSpan(g.first, g.first+g.cols).Data, g.down, y, y+1, func(line []float32, row int) {
			sums, start := kernel.View(line, g.cols, s.blended.Cols), kernel.Matrix{}
			for _, p := range g.parts {
				p.weights.Product(sums, p.Grid().Line(row), kernel.Extras{Start: start})
				start = sums
			}
		})
	}
}

// firstValues is [scorer.scores] for the first layer's rectified values.
func (s *scorer) firstValues(cols []int32) kernel.Matrix {
	f, across := s.first, &s.first.across
	if cols != nil {
		across = s.picked.Pick(across, cols)
	}
	values := s.values[0].Matrix(across.Rows(), len(f.bias))
	across.Mul(values, s.blended)
	if cols != nil {
		s.picked.Pick(&f.identity, cols)
	}
	for i, p := range f.fine {
		cells := p.Grid().Line(s.y)
		if cols != nil {
			listed := s.inputs.Matrix(len(cols), p.Channels)
			s.picked.Mul(listed, cells)
			cells = listed
		}
		p.weights.Product(values, cells, kernel.Extras{Start: values, Rectify: i == len(f.fine)-1})
	}
	return values
}
