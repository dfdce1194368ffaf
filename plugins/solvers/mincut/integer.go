package mincut

import (
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
)

// largest bounds the costs of an integer grid, so that their differences are within maxflow.Limit.
const largest = 1 << 25

// integerGrid fills a network straight from a Potts grid whose costs are whole
// numbers, in little more than half the memory that real costs need. It also returns the
// energy of labelling every node 0. The network is nil for any other problem.
func integerGrid(p *energy.Problem, threads int) (*maxflow.Grid[int32], int64) {
	oneOfEach := len(p.Terms) == 2 && len(ofForm(p, energy.NodeTable)) == 1 && len(ofForm(p, energy.EdgeWeights)) == 1
	if !oneOfEach || p.Cell == 0 || !binaryPotts(p) {
		return nil, 0
	}
	m := pairwise.Gather(p)
	cols, rows := m.Lattice().Cols(), m.Lattice().Rows()
	// One row tells most real costs, before the network is allocated.
	if !lanes.Whole(make([]int32, 2*cols), m.Unary[:2*cols], largest) {
		return nil, 0
	}
	g := maxflow.NewGrid[int32](cols, rows, m.Neighbours)
	var failed atomic.Bool
	var allZero atomic.Int64
	parallel.Spans(threads, rows, 64, func(_, from, to int) {
		scratch := make([]int32, 2*cols)
		for row := from; row < to && !failed.Load(); row++ {
			zeros, fits := fillRow(g, m, row, scratch)
			allZero.Add(zeros)
			if !fits {
				failed.Store(true)
			}
		}
	})
	if failed.Load() {
		pairwise.Reclaim(p.Graph)
		return nil, 0
	}
	return g, allZero.Load()
}

// fillRow sets what each of a row's nodes saves by taking label 1, and the edges
// that leave them. It sums the costs of label 0, and reports whether all costs fit.
func fillRow(g *maxflow.Grid[int32], m *pairwise.Model, row int, scratch []int32) (zeros int64, fits bool) {
	cols, rows := m.Lattice().Cols(), m.Lattice().Rows()
	if !lanes.Whole(scratch, m.Unary[2*row*cols:][:2*cols], largest) {
		return 0, false
	}
	gains, _ := g.Row(maxflow.Span{Row: row, To: cols})
	zeros, fits = setGains(gains, scratch), true
	for edges := range maxflow.RowEdges(cols, rows, m.Neighbours, row) {
		_, out := g.Row(edges.Span)
		_, back := g.Row(edges.Heads())
		weights := scratch[:edges.To-edges.From]
		fits = fits && lanes.Whole(weights, m.Potts[edges.First:][:len(weights)], largest) &&
			setCapacities(out, back, int(edges.Direction), m.Neighbours, weights)
	}
	return zeros, fits
}

func setGains(gains, unary []int32) (zeros int64) {
	for i := range gains {
		zero, one := unary[2*i], unary[2*i+1]
		gains[i] = zero - one
		zeros += int64(zero)
	}
	return zeros
}

// setCapacities gives each weight to an arc of out, from the first in steps of
// degree, and to its reverse in back. It reports whether none is negative.
func setCapacities(out, back []int32, arc, degree int, weights []int32) bool {
	var signs int32
	for _, weight := range weights {
		out[arc], back[arc+1] = weight, weight
		signs |= weight
		arc += degree
	}
	return signs >= 0
}
