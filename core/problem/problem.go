// Package problem has a solver plugin minimise an energy that comes from a file or from memory.
//
// A problem is a Potts grid or a general graph. Its size is known before its costs are
// read, so one that cannot be solved within the memory budget is refused at once. Solvers take
// float32 costs, but every energy that is reported comes from the costs as they were given.
package problem

import (
	"io"
	"iter"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// The limits on one problem.
const (
	MaxNodes  = 1 << 27
	MaxStates = 1 << 12 // of one node
	MaxCosts  = 1 << 29 // on the nodes, and again on the edges
)

// A Problem is an energy to minimise. It is safe for concurrent use.
type Problem struct {
	shape    []int
	size     size
	pairForm energy.Form
	perNat   float64 // how many of the costs' units make a nat
	load     func() (*model, error)
	image    *picture  // nil unless a grid's file has one
	file     io.Closer // nil for a problem in memory
}

// Shape is that of the labels: rows and columns, or the number of nodes.
func (p *Problem) Shape() []int { return slices.Clone(p.shape) }

// Close ends the use of a problem that [Open] gave.
func (p *Problem) Close() error {
	if p.file == nil {
		return nil
	}
	return p.file.Close()
}

// A model is a problem's graph, and the way to its costs.
type model struct {
	*energy.Graph // a grid's Edges are not listed
	unary, pair   costs
	constant      float64 // the energy of factors over no node
}

// unaryPaid yields the place of each node's state among the node costs.
func (m *model) unaryPaid(states []int32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for node, state := range states {
			if !yield(m.Offset(node) + int(state)) {
				return
			}
		}
	}
}

// pairsPaid yields, in ascending order, the places among the edge costs that a labelling pays.
func (m *model) pairsPaid(states []int32) iter.Seq[int] {
	if m.Cell != 0 {
		return cutEdges(states, m.Width)
	}
	return func(yield func(int) bool) {
		table := 0
		for _, e := range m.Edges {
			cols := m.States(int(e.To))
			if !yield(table + int(states[e.From])*cols + int(states[e.To])) {
				return
			}
			table += m.States(int(e.From)) * cols
		}
	}
}

// cutEdges yields the edges of a grid whose nodes differ: first those to the right, then those downward.
func cutEdges(states []int32, width int) iter.Seq[int] {
	return func(yield func(int) bool) {
		edge := 0
		for start := 0; start < len(states); start += width {
			for node := start; node+1 < start+width; node, edge = node+1, edge+1 {
				if states[node] != states[node+1] && !yield(edge) {
					return
				}
			}
		}
		for node, below := range states[width:] {
			if states[node] != below && !yield(edge+node) {
				return
			}
		}
	}
}
