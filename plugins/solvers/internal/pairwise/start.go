package pairwise

import (
	"fmt"
	"slices"

	"github.com/potts/potts/sdk/parallel"
)

// Starting returns a copy of a problem's Start, or if that is nil, each node's cheapest state.
func (m *Model) Starting(threads int, start []int32) ([]int32, error) {
	if start == nil {
		return m.cheapest(threads), nil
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

// cheapest returns each node's state of least unary cost.
func (m *Model) cheapest(threads int) []int32 {
	states := make([]int32, m.Nodes)
	parallel.Spans(threads, m.Nodes, NodeSpan, func(_, from, to int) {
		for node := from; node < to; node++ {
			states[node] = ArgMin(m.Node(node))
		}
	})
	return states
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
