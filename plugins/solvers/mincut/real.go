package mincut

import (
	"math"
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
)

// cutRealGrid cuts a Potts grid of finite costs without a copy of them in
// float64. Its answer is not precise for any other problem, nor if a few huge
// costs made its unit coarser than [maxflow.Binary] would allow.
func cutRealGrid(c *sdk.Call, p *energy.Problem, costs pairwise.Range, states []int32) (least float64, precise bool, err error) {
	if p.Cell == 0 || !binaryPotts(p) || costs.Infinite {
		return 0, false, nil
	}
	_, exponent := math.Frexp(2 * float64(len(p.Terms)) * float64(costs.Largest))
	r := realGrid{
		cols: p.Lattice().Cols(), rows: p.Lattice().Rows(), degree: p.Neighbours,
		unary: ofForm(p, energy.NodeTable), weights: ofForm(p, energy.EdgeWeights),
		scale: math.Ldexp(float64(maxflow.Limit[int64]()), -exponent),
	}
	r.Grid = maxflow.NewGrid[int64](r.cols, r.rows, r.degree)
	floors := make([]float64, r.rows)
	var repels atomic.Bool
	parallel.Spans(c.Threads, r.rows, 64, func(_, from, to int) {
		for row := from; row < to; row++ {
			floors[row] = r.setNodes(row)
			if !r.setEdges(row) {
				repels.Store(true)
			}
		}
	})
	if repels.Load() {
		return 0, false, nil
	}
	err = r.Cut(c, states)
	least = p.Energy(states)
	above := least
	for _, floor := range floors {
		above -= floor
	}
	const leastUnits = 0x1p40 // in what the optimum pays above the nodes' least costs
	return least, above*r.scale >= leastUnits, err
}

// A realGrid fills a network with the sums of terms, times scale.
type realGrid struct {
	*maxflow.Grid[int64]
	cols, rows, degree int
	unary, weights     []energy.Term
	scale              float64
}

// setNodes returns the least that the row's nodes can cost.
func (r *realGrid) setNodes(row int) (floor float64) {
	excess, _ := r.Row(maxflow.Span{Row: row, To: r.cols})
	for col := range excess {
		node := row*r.cols + col
		zero, one := total(r.unary, 2*node), total(r.unary, 2*node+1)
		excess[col] = int64((zero - one) * r.scale)
		floor += min(zero, one)
	}
	return floor
}

// setEdges reports whether no weight is negative.
func (r *realGrid) setEdges(row int) bool {
	for edges := range maxflow.RowEdges(r.cols, r.rows, r.degree, row) {
		_, out := r.Row(edges.Span)
		_, back := r.Row(edges.Heads())
		for i := range edges.To - edges.From {
			weight := total(r.weights, edges.First+i)
			if weight < 0 {
				return false
			}
			arc, capacity := i*r.degree+int(edges.Direction), int64(weight*r.scale)
			out[arc], back[arc+1] = capacity, capacity
		}
	}
	return true
}
