package gauss

import (
	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

// Backward carries gradients back through the rounds of a filter, to its values and its points.
//
// Write K(i,j) for the filter's weights, v for a round's values and g for the gradient of
// its sums. While the degrees stay the same, a Gaussian's slope gives point i the gradient
//
//	Σⱼ (K(i,j)·gᵢ·vⱼ + K(j,i)·gⱼ·vᵢ)(pⱼ − pᵢ)
//
// So each of the points' dimensions costs two more rounds, of v and of g times that
// coordinate (Krähenbühl and Koltun, 2013). With an approximate filter this is the
// slope of the kernel that it stands for, which is smoother than its own.
type Backward struct {
	*Layout
	filter            Filter
	points, forPoints kernel.Matrix
	// shares has for each node Σⱼ K(i,j)·gᵢ·vⱼ + K(j,i)·gⱼ·vᵢ over the other nodes, and over all rounds so far.
	shares  []float32
	dots    []float32       // one half of that for one round, with the node's own part
	scratch []kernel.Matrix // for each thread
	scaled  []lanes.Stencil // for each thread: it multiplies each of a block's rows by a weight
}

// NewBackward is for the filter of a term, between two rounds. It adds to the Points of into.
func NewBackward(l *Layout, f Filter, t energy.Term, into *energy.Term, width int) *Backward {
	back := &Backward{
		Layout: l, filter: f, points: kernel.View(t.Points, l.Nodes, t.Dims), forPoints: kernel.View(into.Points, l.Nodes, t.Dims),
		shares: pages.Take[float32](l.Arena, l.Nodes), dots: pages.Take[float32](l.Arena, l.Nodes), scratch: l.Scratch(width),
	}
	for range l.Threads {
		scaled := lanes.NewStencil(l.Arena, BlockNodes, 1)
		for i := range scaled.Rows {
			scaled.Rows[i] = int32(i)
		}
		back.scaled = append(back.scaled, scaled)
	}
	return back
}

// Round takes a round's values, and the gradient for its sums. It hands each
// block's sums to useSums, and the gradient for each block's values to useGradient.
func (back *Backward) Round(values, forSums kernel.Matrix, useSums, useGradient func(Block, kernel.Matrix)) {
	back.half(values, forSums, back.filter.Blur, useSums)
	back.half(forSums, values, back.filter.blurTransposed, useGradient)
}

// half filters one of v and g, and multiplies by the other.
func (back *Backward) half(filtered, other kernel.Matrix, blur func(), use func(Block, kernel.Matrix)) {
	back.Each(func(b Block) { back.filter.Splat(b, b.Rows(filtered)) })
	blur()
	back.Each(func(b Block) {
		sums := back.slice(b)
		for node := b.From; node < b.To; node++ {
			own, _ := back.filter.node(node)
			row := sums.Row(node - b.From)
			back.dots[node] = kernel.Dot(row, other.Row(node))
			kernel.Axpy(row, -own, filtered.Row(node))
			back.shares[node] += kernel.Dot(row, other.Row(node))
		}
		use(b, sums)
	})
	for dim := range back.points.Cols {
		// Measuring from a point in the middle keeps the precision in a tile far from its image's corner.
		origin := back.points.Row(back.Nodes / 2)[dim]
		coordinate := func(node int) float32 { return back.points.Data[node*back.points.Stride+dim] - origin }
		back.Each(func(b Block) {
			scaled, rows := back.scaled[b.Worker].Span(0, b.To-b.From), back.rows(b)
			for i := range scaled.Weights {
				scaled.Weights[i] = coordinate(b.From + i)
			}
			scaled.Gather(rows.Data, b.Rows(filtered).Data, rows.Cols)
			back.filter.Splat(b, rows)
		})
		blur()
		back.Each(func(b Block) {
			sums := back.slice(b)
			for node := b.From; node < b.To; node++ {
				back.forPoints.Row(node)[dim] += kernel.Dot(sums.Row(node-b.From), other.Row(node)) - coordinate(node)*back.dots[node]
			}
		})
	}
}

func (back *Backward) rows(b Block) kernel.Matrix {
	return back.scratch[b.Worker].RowSpan(0, b.To-b.From)
}

func (back *Backward) slice(b Block) kernel.Matrix {
	sums := back.rows(b)
	back.filter.slice(sums, b)
	return sums
}

// Finish adds what the points gain through the degrees, after the last Round. It
// overwrites two matrices that have a row for each node.
//
// A degree is itself a sum under the filter: dᵢ = √dᵢ·Σⱼ K(i,j)·√dⱼ. Its gradient is −shareᵢ/2dᵢ.
func (back *Backward) Finish(values, forSums kernel.Matrix) {
	back.Each(func(b Block) {
		b.Rows(values).Clear()
		b.Rows(forSums).Clear()
		for node := b.From; node < b.To; node++ {
			_, scale := back.filter.node(node)
			values.Row(node)[0], forSums.Row(node)[0] = 1/scale, -back.shares[node]*scale/2
		}
	})
	ignore := func(Block, kernel.Matrix) {}
	back.Round(values, forSums, ignore, ignore)
}
