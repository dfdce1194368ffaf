// Package tree solves a graph without cycles exactly, by dynamic programming.
package tree

import (
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/message"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parallel"
)

// Stage is the solver "tree".
var Stage = sdk.Solver[Solver]("tree").Doc(`Finds the best labelling of a graph without cycles, exactly.
Nodes may have different numbers of states. It reads each edge's table once, and
twice more if a learner asks for marginals, which are exact too.`)

// Solver has no options.
type Solver struct{}

// Traits implements [sdk.Describer].
func (Solver) Traits(setup sdk.Setup) sdk.Traits {
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables},
		Needs:   []sdk.Property{sdk.Forest},
		Offers:  []sdk.Property{sdk.NodeMarginals, sdk.EdgeMarginals, sdk.LowerBound},
		Volumes: true,
		Scratch: message.Scratch(message.MinSum, setup.Classes), // with one edge a node, that leaves room for the forest
	}
}

// Solve sends the least cost of each subtree up to the roots, and chooses states on the way down.
func (Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	if err := pairwise.CheckForms(p); err != nil {
		return energy.Solution{}, err
	}
	m := pairwise.Gather(p)
	if err := m.RefuseKernels("tree"); err != nil {
		return energy.Solution{}, err
	}
	f, err := newForest(c.Threads, m)
	if err != nil {
		return energy.Solution{}, err
	}
	least := message.NewNetwork(c.Threads, m, f.order, message.MinSum)
	f.pass(least, true)
	if err := m.Recheck(p); err != nil {
		return energy.Solution{}, err
	}
	states := make([]int32, m.Nodes)
	f.each(false, func(worker, node int) { least.Choose(worker, node, states) })
	s := energy.Solution{States: states, Energy: p.Energy(states), Iterations: 1, Converged: true}
	if math.IsInf(s.Energy, 1) {
		return energy.Solution{}, pairwise.ErrForbidden
	}
	s.Bound = new(s.Energy)
	if p.Want == energy.WantLabels {
		return s, nil
	}
	sums := message.NewNetwork(c.Threads, m, f.order, message.SumProduct)
	f.pass(sums, true)
	f.pass(sums, false)
	err = sums.Marginals(c, p.Want, &s)
	return s, err
}

// A forest has its nodes by depth. Those of one depth can be worked on at once.
type forest struct {
	order   message.Order
	levels  [][]int32
	threads int
	span    int // how many nodes are worth handing to a thread
}

// spanCosts is how many of the edges' costs are worth handing to a thread.
const spanCosts = 1 << 16

// newForest roots each tree at its first node.
func newForest(threads int, m *pairwise.Model) (*forest, error) {
	const unseen = -1
	arcs := pairwise.NewAdjacency(m.Graph)
	depth, parentEdge := slices.Repeat([]int32{unseen}, m.Nodes), make([]int32, m.Nodes)
	queue, levels := make([]int32, 0, m.Nodes), 0
	for root := range int32(m.Nodes) {
		if depth[root] != unseen {
			continue
		}
		depth[root], parentEdge[root] = 0, unseen
		for queue = append(queue, root); len(queue) > 0; queue = queue[1:] {
			node := queue[0]
			levels = max(levels, int(depth[node])+1)
			for _, arc := range arcs.Of(int(node)) {
				if arc.Edge() == int(parentEdge[node]) {
					continue
				}
				if depth[arc.Node] != unseen {
					return nil, fmt.Errorf("the edge between nodes %d and %d closes a cycle, and tree needs a graph without one; use trws or bp", node, arc.Node)
				}
				depth[arc.Node], parentEdge[arc.Node] = depth[node]+1, int32(arc.Edge())
				queue = append(queue, arc.Node)
			}
		}
	}
	return &forest{
		order: message.NewOrder(threads, arcs, depth), levels: pairwise.Groups(depth, levels),
		threads: threads, span: max(1, spanCosts/(m.LargestTable()+64)),
	}, nil
}

// pass sends every message toward the roots, or toward the leaves.
func (f *forest) pass(n *message.Network, upward bool) {
	f.each(upward, func(worker, node int) { n.Visit(worker, node, upward) })
}

// each visits every node after its children, or after its parent.
func (f *forest) each(upward bool, visit func(worker, node int)) {
	levels := slices.All(f.levels)
	if upward {
		levels = slices.Backward(f.levels)
	}
	for _, level := range levels {
		if len(level) == 1 { // as all along a chain, where handing out work would cost more than doing it
			visit(0, int(level[0]))
			continue
		}
		parallel.Spans(f.threads, len(level), f.span, func(worker, from, to int) {
			for _, node := range level[from:to] {
				visit(worker, int(node))
			}
		})
	}
}
