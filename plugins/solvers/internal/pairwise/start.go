package pairwise

import (
	"fmt"
	"slices"
)

// Starting returns a copy of a problem's Start, or if that is nil, each node's cheapest state.
func (m *Model) Starting(start []int32) ([]int32, error) {
	if start == nil {
		return m.Cheapest(), nil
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

// RefuseKernels is the error of a solver that reads only nodes and edges, if the model has a kernel.
func (m *Model) RefuseKernels(solver string) error {
	if len(m.Kernels) > 0 {
		return fmt.Errorf("%s cannot solve a Gaussian kernel term; use meanfield", solver)
	}
	return nil
}
