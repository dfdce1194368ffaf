package mincut

import (
	"math"
	"sync/atomic"

	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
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
		Grid:  maxflow.NewGrid[int64](maxflow.ShapeOf(p.Graph)),
		unary: ofForm(p, energy.NodeTable), weights: ofForm(p, energy.EdgeWeights),
		scale: math.Ldexp(float64(maxflow.Limit[int64]()), -exponent),
	}
	floors := make([]float64, r.Lines())
	var repels atomic.Bool
	r.EachLine(c.Threads, func(_, line int) {
		floors[line] = r.setNodes(line)
		if !r.setEdges(line) {
			repels.Store(true)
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
	unary, weights []energy.Term
	scale          float64
}

// setNodes returns the least that the line's nodes can cost.
func (r *realGrid) setNodes(line int) (floor float64) {
	excess := r.Excess(r.Whole(line))
	for col := range excess {
		node := line*r.Cols + col
		zero, one := total(r.unary, 2*node), total(r.unary, 2*node+1)
		excess[col] = int64((zero - one) * r.scale)
		floor += min(zero, one)
	}
	return floor
}

// setEdges reports whether no weight is negative.
func (r *realGrid) setEdges(line int) bool {
	for edges := range r.LineEdges(line) {
		out, back := r.Arcs(edges.Tails, edges.Direction), r.Arcs(edges.Heads, edges.Direction^1)
		for i := range out {
			weight := total(r.weights, edges.First+i)
			if weight < 0 {
				return false
			}
			out[i] = int64(weight * r.scale)
		}
		copy(back, out)
	}
	return true
}
