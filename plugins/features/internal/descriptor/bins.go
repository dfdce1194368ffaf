package descriptor

import (
	"math"
	"slices"
	"sync"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Neighbouring descriptors often have bins in the same place, and each is computed once. Along an axis, a
// descriptor's bin lies some whole cells after its first, plus a remainder: its phase. So each cell owns one bin
// for each phase, and a descriptor borrows from the cells after it. The bins that a row of cells owns are a band.

// A grid is all bins of one image.
type grid struct {
	Layout
	measures       Measures
	cols           int       // of descriptors
	phases         []int     // in pixels
	shift, phaseOf [Side]int // for each of a descriptor's bins: the cells to its owner, and its place in phases
	across, down   *kernel.Sparse
}

func (l Layout) newGrid(image raster.Field) *grid {
	g := &grid{Layout: l, measures: l.Measure(image), cols: image.WithCell(l.Cell).Cols()}
	for bin := range Side {
		phase := bin * l.Bin % l.Cell
		if !slices.Contains(g.phases, phase) {
			g.phases = append(g.phases, phase)
		}
		g.shift[bin], g.phaseOf[bin] = bin*l.Bin/l.Cell, slices.Index(g.phases, phase)
	}
	g.across, g.down = g.bins(image.Width), g.bins(image.Height)
	return g
}

// bins has a row for each phase of each cell along an axis of length pixels, and of the cells past its end that
// are borrowed from. It weighs the measures by a triangle that ends at a descriptor's next bins.
func (g *grid) bins(length int) *kernel.Sparse {
	cell := float64(g.measures.Cell)
	cells, width := (length+g.measures.Cell-1)/g.measures.Cell, max(1, float64(g.Bin)/cell)
	rule, rows := new(kernel.Sparse), ((length+g.Cell-1)/g.Cell+g.shift[Side-1])*len(g.phases)
	rule.Grow(rows, rows*int(2*width+1))
	for row := range rows {
		start := row/len(g.phases)*g.Cell + g.phases[row%len(g.phases)]
		centre := (float64(start)+float64(g.Cell-(Side-1)*g.Bin)/2)/cell - 0.5
		first, last := int(math.Floor(centre-width))+1, int(math.Ceil(centre+width))-1
		total := 0.0
		for i := first; i <= last; i++ {
			total += width - math.Abs(float64(i)-centre)
		}
		for i := first; i <= last; i++ {
			rule.Add(kernel.Mirror(i, cells), float32((width-math.Abs(float64(i)-centre))/total))
		}
		rule.EndRow()
	}
	return rule
}

// A workspace is one thread's scratch space. It keeps only the measures that a band spans,
// and the bands that a descriptor spans, so that they stay in the cache.
type workspace struct {
	measures, bands pages.Ring

	scratch, blended, turned, descriptors pages.Room
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) start(g *grid) {
	const rounding = 3 // rows
	m := g.measures
	w.measures.Start(min((slices.Max(g.phases)+2*max(g.Bin, m.Cell))/m.Cell+rounding, m.Rows()), m.Cols()*m.Channels)
	w.bands.Start(g.shift[Side-1]+1, g.across.Rows()*len(g.phases)*m.Channels)
}

// describe returns a row of descriptors. Each holds its bins column by column.
func (w *workspace) describe(g *grid, row int) kernel.Matrix {
	n, phases := g.measures.Channels, len(g.phases)
	descriptors := w.descriptors.Matrix(g.cols, Side*Side*n)
	for y := range Side {
		band := w.bands.Row(row+g.shift[y], func(band []float32, row int) { w.fill(band, g, row) })
		for x := range Side {
			first := ((g.shift[x]*phases+g.phaseOf[x])*phases + g.phaseOf[y]) * n
			bins := kernel.Matrix{Rows: g.cols, Cols: n, Stride: phases * phases * n, Data: band[first:]}
			descriptors.ColSpan((x*Side+y)*n, (x*Side+y+1)*n).CopyFrom(bins)
		}
	}
	if g.Finish != nil {
		g.Finish(descriptors)
	}
	return descriptors
}

// fill writes the bins that a row of cells owns: for each place across, those of each phase down.
func (w *workspace) fill(band []float32, g *grid, row int) {
	m, phases := g.measures, len(g.phases)
	blended, turned := w.blended.Matrix(phases*m.Channels, m.Cols()), w.turned.Matrix(m.Cols(), phases*m.Channels)
	w.measures.Blend(blended.Data, g.down, row*phases, (row+1)*phases, func(line []float32, y int) {
		m.Row(kernel.View(line, m.Channels, m.Cols()), y, &w.scratch)
	})
	kernel.Transpose(turned, blended)
	g.across.Mul(kernel.View(band, g.across.Rows(), turned.Cols), turned)
	if g.FinishBins != nil {
		g.FinishBins(band)
	}
}
