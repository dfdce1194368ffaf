package mincut

import (
	"sync/atomic"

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
	if _, whole := setGains(make([]int32, cols), m.Unary); !whole {
		return nil, 0
	}
	g := maxflow.NewGrid[int32](cols, rows, m.Neighbours)
	var failed atomic.Bool
	var allZero atomic.Int64
	parallel.Spans(threads, rows, 64, func(_, from, to int) {
		for row := from; row < to && !failed.Load(); row++ {
			excess, _ := g.Row(maxflow.Span{Row: row, To: cols})
			zeros, whole := setGains(excess, m.Unary[2*row*cols:])
			allZero.Add(zeros)
			for edges := range maxflow.RowEdges(cols, rows, m.Neighbours, row) {
				_, out := g.Row(edges.Span)
				_, back := g.Row(edges.Heads())
				weights := m.Potts[edges.First:][:edges.To-edges.From]
				whole = whole && setCapacities(out, back, int(edges.Direction), m.Neighbours, weights)
			}
			if !whole {
				failed.Store(true)
			}
		}
	})
	if failed.Load() {
		return nil, 0
	}
	return g, allZero.Load()
}

// setGains sets what each node saves by taking label 1, and sums the costs of label 0.
func setGains(gains []int32, unary []float32) (zeros int64, whole bool) {
	for i := range gains {
		costs := unary[2*i : 2*i+2]
		zero, one := int32(costs[0]), int32(costs[1])
		if float32(zero) != costs[0] || float32(one) != costs[1] || uint32(zero+largest)|uint32(one+largest) >= 2*largest {
			return 0, false
		}
		gains[i] = zero - one
		zeros += int64(zero)
	}
	return zeros, true
}

// setCapacities gives each weight to an arc of out, from the first in steps of degree, and to its reverse in back.
func setCapacities(out, back []int32, arc, degree int, weights []float32) (whole bool) {
	for _, weight := range weights {
		capacity := int32(weight)
		if float32(capacity) != weight || uint32(capacity) >= largest {
			return false
		}
		out[arc], back[arc+1] = capacity, capacity
		arc += degree
	}
	return true
}
