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

// separable filters along each of a grid's axes in turn: its rows, its columns, and in a volume its
// layers. The degrees are a product of one factor for each axis, so they fold into the taps.
type separable struct {
	axes              []axis
	splatted, blurred []float32       // the values, before and after filtering along all axes but the last
	width             int             // of a node's row
	own, sums         []kernel.Matrix // for each thread
	threads           int
}

// An axis is the normalised kernel between a grid's columns, its rows or its layers.
type axis struct {
	length, step int // in nodes
	taps         kernel.Sparse
	own          []float32 // the weight of each on itself
}

// newSeparable returns nil unless each of the points' coordinates follows
// one of a grid's axes alone, and the kernel spans few nodes of each.
func newSeparable(l *Layout, points kernel.Matrix, width int) *separable {
	if l.Cell == 0 {
		return nil
	}
	lengths := []int{l.Lattice().Cols(), l.Lattice().Rows(), l.Lattice().Layers()}
	if points.Cols != 3 && (points.Cols != 2 || lengths[2] > 1) {
		return nil
	}
	f := &separable{axes: make([]axis, points.Cols), width: width, threads: l.Threads, own: l.Scratch(1), sums: l.Scratch(width)}
	step := 1
	for i := range f.axes {
		f.axes[i] = axis{length: lengths[i], step: step}
		positions, aligned := f.axes[i].positions(points, i)
		if !aligned || !f.axes[i].set(positions) {
			return nil
		}
		step *= lengths[i]
	}
	f.splatted, f.blurred = pages.Take[float32](l.Arena, l.Nodes*width), pages.Take[float32](l.Arena, l.Nodes*width)
	return f
}

// positions returns one coordinate of the points along the axis, and whether all points agree with those.
func (a *axis) positions(points kernel.Matrix, coordinate int) (positions []float32, aligned bool) {
	positions = make([]float32, a.length)
	for i := range positions {
		positions[i] = points.Row(i * a.step)[coordinate]
	}
	for at := coordinate; at < len(points.Data); {
		for _, position := range positions {
			for range a.step {
				if points.Data[at] != position {
					return nil, false
				}
				at += points.Cols
			}
		}
	}
	return positions, true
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
	copy(f.splatted[b.From*f.width:b.To*f.width], values.Data)
}

func (f *separable) Blur() {
	for i := range f.axes[:len(f.axes)-1] {
		if i > 0 {
			f.splatted, f.blurred = f.blurred, f.splatted
		}
		a := &f.axes[i]
		size := a.length * a.step * f.width // of the values that the axis joins
		const valuesPerThread = 1 << 16
		parallel.Spans(f.threads, len(f.blurred)/size, 1+valuesPerThread/size, func(_, from, to int) {
			for first := from * size; first < to*size; first += size {
				a.taps.Mul(a.view(f.blurred[first:], f.width), a.view(f.splatted[first:], f.width))
			}
		})
	}
}

// view has a row for each position on the axis.
func (a *axis) view(values []float32, width int) kernel.Matrix {
	return kernel.View(values[:a.length*a.step*width], a.length, a.step*width)
}

func (f *separable) AddSums(dst kernel.Matrix, scale float32, b Block, values kernel.Matrix) {
	own, sums := f.own[b.Worker].Data, f.sums[b.Worker].Data[:dst.Rows*dst.Cols]
	f.slice(f.sums[b.Worker], b)
	f.eachRun(b, func(node, count int) {
		kernel.Scale(own[node-b.From:][:count], ownWeight(f.axes[1:], node), f.axes[0].own[node%f.axes[0].length:])
	})
	lanes.Deduct(sums, values.Data, own[:dst.Rows], dst.Cols)
	kernel.Axpy(dst.Data[:len(sums)], scale, sums)
}

// eachRun visits a block's nodes in each row of the grid.
func (f *separable) eachRun(b Block, visit func(first, count int)) {
	cols := f.axes[0].length
	for node := b.From; node < b.To; {
		count := min(b.To-node, cols-node%cols)
		visit(node, count)
		node += count
	}
}

func (f *separable) blurTransposed() { f.Blur() }

func (f *separable) slice(dst kernel.Matrix, b Block) {
	last := &f.axes[len(f.axes)-1]
	f.eachRun(b, func(node, count int) {
		first := node % last.step * f.width
		last.taps.MulRow(dst.Data[(node-b.From)*f.width:], node/last.step, last.view(f.blurred, f.width).ColSpan(first, first+count*f.width))
	})
}

func (f *separable) node(i int) (own, scale float32) {
	own = ownWeight(f.axes, i)
	return own, float32(math.Sqrt(float64(own)))
}

// ownWeight is a node's weight on itself along some axes.
func ownWeight(axes []axis, node int) float32 {
	weight := float32(1)
	for i := range axes {
		weight *= axes[i].own[node/axes[i].step%axes[i].length]
	}
	return weight
}
