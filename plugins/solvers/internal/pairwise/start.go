package pairwise

import (
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// Starting returns a copy of a problem's Start, or if that is nil, each node's cheapest state.
func (m *Model) Starting(threads int, start []int32) ([]int32, error) {
	if start == nil {
		return Cheapest(threads, m.Graph, m.Unary), nil
	}
	if len(start) != m.Nodes {
		return nil, fmt.Errorf("the start has %d states for %d nodes", len(start), m.Nodes)
	}
	for node, state := range start {
		if state < 0 || int(state) >= m.States(node) {
			return nil, fmt.Errorf("the start gives state %d to node %d, which has %d", state, node, m.States(node))
		}
	}
	return slices.Clone(start), nil
}

// Cheapest returns each node's first state of least cost in a node table.
func Cheapest(threads int, g *energy.Graph, costs []float32) []int32 {
	states := make([]int32, g.Nodes)
	parallel.Spans(threads, g.Nodes, NodeSpan, func(_, from, to int) {
		if g.First == nil {
			argMinRows(states[from:to], costs[g.Offset(from):], g.Classes)
			return
		}
		for node := from; node < to; node++ {
			states[node] = ArgMin(costs[g.Offset(node):g.Offset(node+1)])
		}
	})
	return states
}

func argMinRows(places []int32, costs []float32, cols int) {
	const cachedCosts = 4096
	rows := min(len(places), 1+cachedCosts/cols)
	negated := make([]float32, rows*cols)
	for batch := range slices.Chunk(places, rows) {
		negated = negated[:len(batch)*cols]
		kernel.Scale(negated, -1, costs[:len(negated)])
		kernel.ArgMaxRows(batch, kernel.View(negated, len(batch), cols))
		costs = costs[len(negated):]
	}
}

// ArgMin is the first place of the least cost.
func ArgMin[F float32 | float64](costs []F) int32 {
	best, least := 0, costs[0]
	for i, cost := range costs {
		if cost < least {
			best, least = i, cost
		}
	}
	return int32(best)
}
