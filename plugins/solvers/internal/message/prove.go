package message

import (
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// These are shares of the stake: the part of the energy that lies above the nodes' least costs.
const (
	// rounding is about the precision of float32, which the costs and messages have. A smaller gap is none.
	rounding = 1e-7
	// stalled is the gain of a bound that has stopped rising. Only then can it meet a labelling, which costs several iterations to read.
	stalled = 1e-6
)

// Prove tries to solve a small Potts problem by a few Reweighted iterations in vectors, on one thread.
// ok reports that the bound met the energy, which it soon does where the nodes' costs are informative.
func Prove(c *sdk.Call, p *energy.Problem, m *pairwise.Model, iterations int) (best energy.Solution, ok bool) {
	if !fitsPottsCosts(m) || m.CheckNodes() != nil {
		return energy.Solution{}, false
	}
	network := newPottsCosts(1, m, NewOrder(1, pairwise.NewAdjacency(m.Graph), nil), Reweighted)
	states, earlier := make([]int32, m.Nodes), -infinity
	for i := 1; i <= iterations && c.Err() == nil; i++ {
		network.minSum(0, lanes.Run{To: m.Nodes})
		stake := network.minSum(0, lanes.Run{To: m.Nodes, Backward: true})
		gain := stake - earlier
		earlier = stake
		if !(gain <= stalled*stake) { // an infinite bound gives NaN
			continue
		}
		if float64(m.Largest) > stake { // the rounding of that one cost could hide a gap
			break
		}
		for node := range m.Nodes {
			network.Choose(0, node, states)
		}
		if cost := p.Energy(states); cost-network.floor-stake <= rounding*stake {
			return energy.Solution{States: states, Energy: cost, Bound: &cost, Iterations: i, Converged: true}, true
		}
	}
	return energy.Solution{}, false
}
