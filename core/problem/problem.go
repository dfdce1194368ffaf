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
	weighted      bool  // a general graph's edges have weights, and not tables
	sets          energy.Sets

	unary, pair, set costs
	matrix           []float64 // that weights multiply; nil for Potts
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
	switch {
	case m.grid != nil:
		return m.gridPaid(states)
	case m.weighted:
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

// times is how often an edge pays its weight for two labels.
func (m *model) times(from, to int32) float64 {
	switch {
	case m.matrix != nil:
		return m.matrix[int(from)*m.Classes+int(to)]
	case from != to:
		return 1
	}
	return 0
}

func (m *model) weightsPaid(states []int32) payments {
	return func(yield func(int, float64) bool) {
		for i, e := range m.Edges {
			if times := m.times(states[e.From], states[e.To]); times != 0 && !yield(i, times) {
				return
			}
		}
	}
}

func (m *model) gridPaid(states []int32) payments {
	return func(yield func(int, float64) bool) {
		for line := range gridLines(m.grid) {
			ends := states[line.node+line.step:][:line.count]
			for i, from := range states[line.node:][:line.count] {
				if times := m.times(from, ends[i]); times != 0 && !yield(line.edge+i, times) {
					return
				}
			}
		}
	}
}

// A line is count consecutive edges of a grid, from consecutive nodes to those a step further on.
type line struct{ edge, node, count, step int }

// gridLines yields a grid's edges in the order of [energy.LatticeEdges]: right, down, and then back.
func gridLines(shape []int) iter.Seq[line] {
	return func(yield func(line) bool) {
		edge, step, nodes := 0, 1, product(shape)
		for _, side := range slices.Backward(shape) {
			for first := 0; first < nodes; first += step * side {
				if !yield(line{edge, first, step * (side - 1), step}) {
					return
				}
				edge += step * (side - 1)
			}
			step *= side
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
