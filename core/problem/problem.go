// Package problem has a solver plugin minimise an energy that comes from a file or from memory.
//
// A problem is a grid or a sum of factors. Its size is known before its costs are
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
	MaxCosts  = 1 << 29 // on the nodes, and again in the factors
)

// A Problem is an energy to minimise. It is safe for concurrent use.
type Problem struct {
	shape    []int
	states   func(node int) int
	size     size
	pairForm energy.Form
	load     func() (*model, error)
	file     io.Closer // nil for a problem in memory

	// Of a grid.
	unweighted bool // its edges were given no weights
	kernels    []kernel
	image      picture
}

// Labels is the most labels that a node has.
func (p *Problem) Labels() int { return p.size.labels }

// Shape is that of the labels: rows and columns, perhaps after slices, or the number of nodes.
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
	*energy.Graph       // a grid's Edges are not listed
	grid          []int // its shape; nil for a general graph
	sets          energy.Sets

	unary, pair, set costs
	matrix           []float64 // of a grid's labels; nil for Potts
	constant         float64   // the energy of factors over no node
}

// payments yield, in ascending order, the places of the costs that a labelling pays, and what each is multiplied by.
type payments = iter.Seq2[int, float64]

func (m *model) unaryPaid(states []int32) payments {
	return func(yield func(int, float64) bool) {
		for node, state := range states {
			if !yield(m.Offset(node)+int(state), 1) {
				return
			}
		}
	}
}

func (m *model) pairsPaid(states []int32) payments {
	if m.grid != nil {
		return m.weightsPaid(states)
	}
	return func(yield func(int, float64) bool) {
		table := 0
		for _, e := range m.Edges {
			cols := m.States(int(e.To))
			if !yield(table+int(states[e.From])*cols+int(states[e.To]), 1) {
				return
			}
			table += m.States(int(e.From)) * cols
		}
	}
}

func (m *model) weightsPaid(states []int32) payments {
	return func(yield func(int, float64) bool) {
		for i, e := range gridEdges(m.grid) {
			var times float64
			switch from, to := int(states[e.From]), int(states[e.To]); {
			case m.matrix != nil:
				times = m.matrix[from*m.Classes+to]
			case from != to:
				times = 1
			}
			if times != 0 && !yield(i, times) {
				return
			}
		}
	}
}

func (m *model) setsPaid(states []int32) payments {
	return func(yield func(int, float64) bool) {
		table := 0
		for set := range m.sets.Count() {
			entry, entries := 0, 1
			for _, node := range m.sets.Members(set) {
				entry, entries = entry*m.States(int(node))+int(states[node]), entries*m.States(int(node))
			}
			if !yield(table+entry, 1) {
				return
			}
			table += entries
		}
	}
}
