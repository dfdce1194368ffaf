package gauss

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/kernel"
)

const (
	// reach is the distance, in kernel widths, at which the kernel is cut off.
	reach = 3
	// mostTaps is where the lattice becomes the faster filter.
	mostTaps = 21
)

// separable filters down a grid's columns and then along its rows. The degrees
// are a product of one factor for each axis, so they fold into the taps.
type separable struct {
	direct
	across, down axis
	lines, own   []kernel.Matrix // for each thread
}

// An axis is the normalised kernel between a grid's columns, or between its rows.
type axis struct {
	taps kernel.Sparse
	own  []float32 // the weight of each on itself
}

// newSeparable returns nil unless the points are the crossings of a grid's
// columns and rows, and the kernel spans few of them.
func newSeparable(l *Layout, points kernel.Matrix, width int) *separable {
	if !l.grid || points.Cols != 2 {
		return nil
	}
	xs, ys := make([]float32, l.BlockNodes), make([]float32, l.Blocks())
	for col := range xs {
		xs[col] = points.Row(col)[0]
	}
	for row := range ys {
		ys[row] = points.Row(row * len(xs))[1]
	}
	f := &separable{lines: l.Scratch(width), own: l.Scratch(1)}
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

func (f *separable) Sum(dst kernel.Matrix, b Block, values kernel.Matrix) {
	line, own, row := f.lines[b.Worker], f.own[b.Worker].Data, b.From/dst.Rows
	f.down.taps.MulRow(line.Data, row, kernel.View(values.Data, len(f.down.own), len(line.Data)))
	f.across.taps.Mul(dst, line)
	kernel.Scale(own, f.down.own[row], f.across.own)
	lanes.Deduct(dst.Data, b.Rows(values).Data, own, dst.Cols)
}
