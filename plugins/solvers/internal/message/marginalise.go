package message

import (
	"math"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// A marginaliser passes SumProduct messages.
type marginaliser interface {
	// lean makes the messages to a node favour one of its states.
	lean(node int, state int32)
	// sumProduct visits some nodes, and returns the most that a message's logarithm moved.
	sumProduct(worker int, r lanes.Run) float64
	// nodeMarginal writes a node's marginal, and returns the log of its belief's sum.
	nodeMarginal(worker, node int, dst []float32) float64
	// edgeMarginal writes an edge's marginal unless dst is empty. It returns the
	// log of its belief's sum, less those of its two nodes.
	edgeMarginal(worker, edge int, marginals, dst []float32) float64
}

// Marginalise passes SumProduct messages until they settle, and gives each node
// its most probable state. It leaves the solution's Energy to the caller.
// The messages start uniform, or lean to the labelling near if that is not nil, so as to settle close to it.
func Marginalise(c *sdk.Call, p *energy.Problem, near []int32, damping float64, limits Limits) (energy.Solution, error) {
	var s energy.Solution
	m, order, err := prepare(c, p)
	if err != nil {
		return s, err
	}
	var network marginaliser
	if fitsPottsOdds(m, order) {
		network = newPottsOdds(c.Threads, m, order, damping)
	} else {
		general := NewNetwork(c.Threads, m, order, SumProduct)
		network, general.damping = general, damping
	}
	for node, state := range near {
		network.lean(node, state)
	}
	for ; !s.Converged && s.Iterations < limits.Iterations; s.Iterations++ {
		if err := c.Err(); err != nil {
			return s, err
		}
		forward := sweep(c.Threads, m.Graph, false, math.Max, network.sumProduct)
		s.Converged = max(forward, sweep(c.Threads, m.Graph, true, math.Max, network.sumProduct)) <= limits.Tolerance
	}
	if err := marginals(c, m, network, p.Want, &s); err != nil {
		return s, err
	}
	s.States = make([]int32, m.Nodes)
	parallel.Spans(c.Threads, m.Nodes, pairwise.NodeSpan, func(_, from, to int) {
		for node := from; node < to; node++ {
			s.States[node] = int32(kernel.ArgMax(s.Marginals[m.Offset(node):m.Offset(node+1)]))
		}
	})
	return s, nil
}

// Marginals sets a solution's marginals and LogZ from SumProduct messages.
func (n *Network) Marginals(c *sdk.Call, want energy.Want, s *energy.Solution) error {
	return marginals(c, n.model, n, want, s)
}

// marginals also gives Bethe's estimate of log Z, which is exact on a forest. In
// this form it is stationary where the messages have settled, so their last
// errors hardly reach it.
func marginals(c *sdk.Call, m *pairwise.Model, network marginaliser, want energy.Want, s *energy.Solution) error {
	s.Marginals = sdk.Make[float32](c, len(m.Unary))
	logZ := sumOver(c.Threads, m.Nodes, func(worker, node int) float64 {
		return network.nodeMarginal(worker, node, s.Marginals[m.Offset(node):m.Offset(node+1)])
	})
	offset := func(int) int { return 0 }
	if want >= energy.WantEdgeMarginals {
		offset = m.MarginalOffset
		s.EdgeMarginals = sdk.Make[float32](c, offset(len(m.Edges)))
	}
	logZ += sumOver(c.Threads, len(m.Edges), func(worker, edge int) float64 {
		return network.edgeMarginal(worker, edge, s.Marginals, s.EdgeMarginals[offset(edge):offset(edge+1)])
	})
	if !(logZ > -infinity) { // or NaN, if some belief has no finite cost
		return pairwise.ErrForbidden
	}
	s.LogZ = &logZ
	return nil
}
