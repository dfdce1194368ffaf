package mincut

import (
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// cutPotts cuts a Potts problem of finite costs without a copy of them in
// float64. Its answer is not precise for any other problem, nor if a few huge
// costs made its unit coarser than [maxflow.Binary] would allow.
func cutPotts(c *sdk.Call, p *energy.Problem, costs pairwise.Range, states []int32) (least float64, precise bool, err error) {
	if !binaryPotts(p) || costs.Infinite {
		return 0, false, nil
	}
	s := &scaledTerms{
		unary: valuesOf(p, energy.NodeTable), weights: valuesOf(p, energy.EdgeWeights),
		scale: maxflow.Scale(2 * float64(len(p.Terms)) * float64(costs.Largest)),
	}
	for i := range p.Edges {
		if total(s.weights, i) < 0 {
			return 0, false, nil
		}
	}
	if err := maxflow.NewCutter(p.Graph).Minimise(c, s, states); err != nil {
		return 0, false, err
	}
	if !s.precise(p.Edges, states) {
		pairwise.Reclaim(p.Graph)
		return 0, false, nil
	}
	return p.Energy(states), true, nil
}

// scaledTerms are the [maxflow.Costs] of a Potts problem: the sums of its terms, times scale.
type scaledTerms struct {
	unary, weights [][]float32
	scale          float64
}

func (s *scaledTerms) gain(node int) float64 {
	return (total(s.unary, 2*node) - total(s.unary, 2*node+1)) * s.scale
}

func (s *scaledTerms) Gains(first int, gains []int64) {
	for i := range gains {
		gains[i] = int64(s.gain(first + i))
	}
}

func (s *scaledTerms) Capacities(first int, out, back []int64) {
	for i := range out {
		out[i] = int64(total(s.weights, first+i) * s.scale)
	}
	copy(back, out)
}

// precise reports whether a labelling pays many units above the nodes' least costs, or else nothing.
func (s *scaledTerms) precise(edges []energy.Edge, states []int32) bool {
	const leastUnits = 0x1p40
	var paid float64
	for node := 0; node < len(states) && paid < leastUnits; node++ {
		paid += max(0, s.gain(node)*float64(1-2*states[node]))
	}
	for i := 0; i < len(edges) && paid < leastUnits; i++ {
		if states[edges[i].From] != states[edges[i].To] {
			paid += total(s.weights, i) * s.scale
		}
	}
	return paid == 0 || paid >= leastUnits
}
