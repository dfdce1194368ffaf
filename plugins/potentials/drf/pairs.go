package drf

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// A run is the edges [from, to), which share one direction's parameters.
type run struct{ direction, from, to int }

// runs follows the order of [energy.GridEdges].
func (s *drf) runs(g *energy.Graph) []run {
	if !s.Anisotropic {
		return []run{{0, 0, len(g.Edges)}}
	}
	cols, rows := g.Lattice().Cols(), g.Lattice().Rows()
	var runs []run
	from, diagonal := 0, (cols-1)*(rows-1)
	for direction, edges := range []int{(cols - 1) * rows, cols * (rows - 1), diagonal, diagonal}[:g.Neighbours/2] {
		runs, from = append(runs, run{direction, from, from + edges}), from+edges
	}
	return runs
}

// pairs stands for the vectors μ of a graph's edges. Here the constant 1 comes
// last, and fᵢ belongs to an edge's From node: the left or upper one on a grid.
//
// The vectors are never stored. The features stay as they came, and their
// standardisation is folded into v, which is far shorter.
type pairs struct {
	graph      *energy.Graph
	nodes      kernel.Matrix // a row of features for each node
	scaler     fit.Scaler
	difference bool
}

func (s *drf) pairsOf(g *energy.Graph, in []raster.Field) pairs {
	return pairs{g, poolAll(g, in), s.Scaler, s.Pair == "difference"}
}

// poolAll puts the inputs' means over each node side by side.
func poolAll(g *energy.Graph, in []raster.Field) kernel.Matrix {
	if len(in) == 1 {
		return kernel.View(g.Pool(in[0]), g.Nodes, in[0].Channels)
	}
	_, channels := raster.Finest(in)
	nodes, first := kernel.NewMatrix(g.Nodes, channels), 0
	for _, f := range in {
		nodes.ColSpan(first, first+f.Channels).CopyFrom(kernel.View(g.Pool(f), g.Nodes, f.Channels))
		first += f.Channels
	}
	return nodes
}

// vectors writes the edges' μ, less the constant, to the rows of dst.
func (p pairs) vectors(dst kernel.Matrix, edges []energy.Edge) {
	if p.difference {
		p.gaps(dst, edges)
		for i := range edges {
			kernel.Times(dst.Row(i), dst.Row(i), p.scaler.Scale)
		}
		return
	}
	for i, e := range edges {
		both := kernel.View(dst.Row(i), 2, p.nodes.Cols)
		copy(both.Row(0), p.nodes.Row(int(e.From)))
		copy(both.Row(1), p.nodes.Row(int(e.To)))
		p.scaler.Apply(both, both)
	}
}

// gaps writes |fᵢ−fⱼ| to the rows of dst, which has no space between them.
func (p pairs) gaps(dst kernel.Matrix, edges []energy.Edge) {
	n := p.nodes.Cols
	for first, last := 0, 0; first < len(edges); first = last {
		// On a grid, long stretches of edges join consecutive nodes, and make one vector operation.
		for last++; last < len(edges) && edges[last] == (energy.Edge{From: edges[last-1].From + 1, To: edges[last-1].To + 1}); {
			last++
		}
		gaps := dst.Data[first*n : last*n]
		copy(gaps, p.nodes.Data[int(edges[first].From)*n:])
		kernel.Axpy(gaps, -1, p.nodes.Data[int(edges[first].To)*n:])
		kernel.Abs(gaps, gaps)
	}
}

// eachGapBlock visits the edges' gaps, a cacheful at a time.
func (p pairs) eachGapBlock(edges []energy.Edge, visit func(first int, gaps kernel.Matrix)) {
	const block = 96
	room := kernel.NewMatrix(block, p.nodes.Cols)
	for first := 0; first < len(edges); first += block {
		gaps := room.RowSpan(0, min(block, len(edges)-first))
		p.gaps(gaps, edges[first:][:gaps.Rows])
		visit(first, gaps)
	}
}

// dots writes vᵀμ for each edge of a run.
func (p pairs) dots(dst []float32, r run, v []float32) {
	edges, n, constant := p.graph.Edges[r.from:r.to], p.nodes.Cols, v[len(v)-1]
	if p.difference {
		scaled := kernel.NewMatrix(n, 1)
		kernel.Times(scaled.Data, v, p.scaler.Scale)
		for i := range dst {
			dst[i] = constant
		}
		p.eachGapBlock(edges, func(first int, gaps kernel.Matrix) {
			kernel.MulAdd(kernel.View(dst[first:], gaps.Rows, 1), gaps, scaled)
		})
		return
	}
	// Each node has a share as an edge's From and a share as its To.
	halves, shares := kernel.NewMatrix(2, n), kernel.NewMatrix(p.nodes.Rows, 2)
	for half := range 2 {
		kernel.Times(halves.Row(half), v[half*n:], p.scaler.Scale)
		constant -= kernel.Dot(halves.Row(half), p.scaler.Mean)
	}
	kernel.MulBT(shares, p.nodes, halves)
	for i, e := range edges {
		dst[i] = constant + shares.Data[2*e.From] + shares.Data[2*e.To+1]
	}
}

// weightedSum is Σ weight·μ over a run's edges.
func (p pairs) weightedSum(r run, weights []float32) []float32 {
	edges, n, total := p.graph.Edges[r.from:r.to], p.nodes.Cols, kernel.Sum(weights)
	if p.difference {
		sum := kernel.NewMatrix(1, n)
		p.eachGapBlock(edges, func(first int, gaps kernel.Matrix) {
			kernel.MulAdd(sum, kernel.View(weights[first:], 1, gaps.Rows), gaps)
		})
		kernel.Times(sum.Data, sum.Data, p.scaler.Scale)
		return append(sum.Data, total)
	}
	halves, shares := kernel.NewMatrix(2, n), kernel.NewMatrix(p.nodes.Rows, 2)
	for i, e := range edges {
		shares.Data[2*e.From] += weights[i]
		shares.Data[2*e.To+1] += weights[i]
	}
	kernel.MulAT(halves, shares, p.nodes)
	for half := range 2 {
		kernel.Axpy(halves.Row(half), -total, p.scaler.Mean)
		kernel.Times(halves.Row(half), halves.Row(half), p.scaler.Scale)
	}
	return append(halves.Data, total)
}

// addInputGradients is the backward pass of dots, for the inputs that want it.
func (p pairs) addInputGradients(inputs []raster.Field, r run, forDots, v []float32) {
	first := 0
	for _, in := range inputs {
		if in.Data != nil {
			forNodes := kernel.NewMatrix(p.nodes.Rows, in.Channels)
			for i, e := range p.graph.Edges[r.from:r.to] {
				for c := range in.Channels {
					from, to := p.slopes(e, first+c, v)
					forNodes.Row(int(e.From))[c] += forDots[i] * from
					forNodes.Row(int(e.To))[c] += forDots[i] * to
				}
			}
			p.graph.Unpool(in, forNodes.Data)
		}
		first += in.Channels
	}
}

// slopes is how vᵀμ changes with one channel of each of an edge's nodes.
func (p pairs) slopes(e energy.Edge, channel int, v []float32) (from, to float32) {
	scale := p.scaler.Scale[channel]
	switch gap := p.nodes.Row(int(e.From))[channel] - p.nodes.Row(int(e.To))[channel]; {
	case !p.difference:
		return scale * v[channel], scale * v[p.nodes.Cols+channel]
	case gap > 0:
		return scale * v[channel], -scale * v[channel]
	case gap < 0:
		return -scale * v[channel], scale * v[channel]
	}
	return 0, 0
}
