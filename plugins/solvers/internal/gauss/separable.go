package gauss

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

const (
	// reach is the distance, in kernel widths, at which the kernel is cut off.
	reach = 3
	// mostTaps is where the lattice becomes the faster filter.
	mostTaps = 11
)

// separable filters along a grid's rows and then down its columns. The degrees
// are a product of one factor for each axis, so they fold into the taps.
type separable struct {
	across, down      axis
	splatted, halfway kernel.Grid     // the values, before and after filtering across
	own, sums         []kernel.Matrix // for each thread
	threads           int
}

// An axis is the normalised kernel between a grid's columns, or between its rows.
type axis struct {
	taps kernel.Sparse
	own  []float32 // the weight of each on itself
}

// newSeparable returns nil unless the points are the crossings of a grid's
// columns and rows, and the kernel spans few of them.
func newSeparable(l *Layout, points kernel.Matrix, width int) *separable {
	if l.Cell == 0 || points.Cols != 2 {
		return nil
	}
	xs, ys := make([]float32, l.Lattice().Cols()), make([]float32, l.Lattice().Rows())
	for col := range xs {
		xs[col] = points.Row(col)[0]
	}
	for row := range ys {
		ys[row] = points.Row(row * len(xs))[1]
	}
	f := &separable{threads: l.Threads, own: l.Scratch(1), sums: l.Scratch(width)}
	if !f.across.set(xs) || !f.down.set(ys) {
		return nil
	}
	for row, y := range ys {
		line := points.Data[2*row*len(xs):]
		for col, x := range xs {
			if line[2*col] != x || line[2*col+1] != y {
				return nil
			}
		}
	}
	grid := func() kernel.Grid {
		return kernel.Grid{Width: len(xs), Height: len(ys), Channels: width, Data: pages.Take[float32](l.Arena, l.Nodes*width)}
	}
	f.splatted, f.halfway = grid(), grid()
	return f
}

// set reports whether the positions ascend, and each has few others in reach.
func (a *axis) set(positions []float32) bool {
	if !slices.IsSorted(positions) {
		return false
	}
	near := func(i int) (from, to int) {
		from, _ = slices.BinarySearch(positions, positions[i]-reach)
		for to = i; to < len(positions) && positions[to] <= positions[i]+reach; {
			to++
		}
		return from, to
	}
	bell := func(i, j int) float32 {
		gap := float64(positions[i] - positions[j])
		return float32(math.Exp(-gap * gap / 2))
	}
	scales := make([]float32, len(positions))
	for i := range positions {
		from, to := near(i)
		if to-from > mostTaps {
			return false
		}
		var degree float32
		for j := from; j < to; j++ {
			degree += bell(i, j)
		}
		scales[i] = inverseRoot(degree)
	}
	for i, scale := range scales {
		for j, to := near(i); j < to; j++ {
			a.taps.Add(j, scale*bell(i, j)*scales[j])
		}
		a.taps.EndRow()
		a.own = append(a.own, scale*scale)
	}
	return true
}

func (f *separable) Splat(b Block, values kernel.Matrix) {
	copy(f.splatted.Data[b.From*values.Cols:b.To*values.Cols], values.Data)
}

func (f *separable) Blur() {
	parallel.Spans(f.threads, f.halfway.Height, 16, func(_, from, to int) {
		for row := from; row < to; row++ {
			f.across.taps.Mul(f.halfway.Line(row), f.splatted.Line(row))
		}
	})
}

func (f *separable) AddSums(dst kernel.Matrix, scale float32, b Block, values kernel.Matrix) {
	own, sums := f.own[b.Worker].Data, f.sums[b.Worker].Data[:dst.Rows*dst.Cols]
	f.slice(f.sums[b.Worker], b)
	f.eachRun(b, func(done, row, col, count int) {
		kernel.Scale(own[done:done+count], f.down.own[row], f.across.own[col:])
	})
	lanes.Deduct(sums, values.Data, own[:dst.Rows], dst.Cols)
	kernel.Axpy(dst.Data[:len(sums)], scale, sums)
}

// eachRun visits a block's nodes in each row of the grid, after done of them.
func (f *separable) eachRun(b Block, visit func(done, row, col, count int)) {
	for node := b.From; node < b.To; {
		row, col := node/f.halfway.Width, node%f.halfway.Width
		count := min(b.To-node, f.halfway.Width-col)
		visit(node-b.From, row, col, count)
		node += count
	}
}

func (f *separable) blurTransposed() { f.Blur() }

func (f *separable) slice(dst kernel.Matrix, b Block) {
	f.eachRun(b, func(done, row, col, count int) {
		f.down.taps.MulRow(dst.Data[done*dst.Cols:], row, f.halfway.Lines().ColSpan(col*dst.Cols, (col+count)*dst.Cols))
	})
}

func (f *separable) node(i int) (own, scale float32) {
	own = f.down.own[i/f.halfway.Width] * f.across.own[i%f.halfway.Width]
	return own, float32(math.Sqrt(float64(own)))
}
