// Package pairwise turns a problem's terms into the form that solvers read:
// one node table, one Potts weight for each edge, and whatever else lies on the
// edges. It also refuses the costs that no solver can use, and lists each
// node's neighbours.
package pairwise

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

// A Model is a problem with its terms gathered by form. An edge costs the sum
// of what Potts, Matrices and Tables charge it. A slice that came from a single
// term is that term's own, so none may be written to.
type Model struct {
	*energy.Graph
	Range

	Unary    []float32     // the sum of the node tables; zeros if there are none
	Potts    []float32     // the sum of the Potts weights; nil if the edges have only other terms
	Matrices []energy.Term // the edge weights that have a label matrix
	Tables   [][]float32   // the edge tables, which [Model.Table] sums one edge at a time
	Kernels  []energy.Term

	unusualTable atomic.Bool // Table has met a cost that is not finite
	offsets      []int       // of each edge's table; nil if all nodes have Classes states
}

// New checks a problem's costs and gathers its terms.
func New(p *energy.Problem) (*Model, error) {
	costs, err := Check(p)
	if err != nil {
		return nil, err
	}
	m := Gather(p)
	m.Range = costs
	return m, nil
}

// Gather is [New] for a solver that reads the edge tables once, and would be
// slowed by a pass to check them. It must call [CheckForms] before
// and [Model.Recheck] after, and has no Range.
func Gather(p *energy.Problem) *Model {
	m := &Model{Graph: p.Graph}
	var unary, potts [][]float32
	for _, t := range p.Terms {
		switch {
		case t.Form == energy.NodeTable:
			unary = append(unary, t.Values)
		case t.Form == energy.EdgeTables:
			m.Tables = append(m.Tables, t.Values)
		case t.Form == energy.Kernel:
			m.Kernels = append(m.Kernels, t)
		case t.Matrix == nil:
			potts = append(potts, t.Values)
		default:
			m.Matrices = append(m.Matrices, t)
		}
	}
	m.Unary = sum(unary, p.Offset(p.Nodes))
	if len(potts) > 0 || m.IsPotts() {
		m.Potts = sum(potts, len(p.Edges))
	}
	if p.First != nil {
		m.offsets = p.EdgeOffsets()
	}
	return m
}

// IsPotts reports whether Potts is all that lies on the edges.
func (m *Model) IsPotts() bool { return len(m.Matrices) == 0 && len(m.Tables) == 0 }

// Node is a node's row of Unary.
func (m *Model) Node(node int) []float32 { return m.Unary[m.Offset(node):m.Offset(node+1)] }

// MostStates is the largest number of states that a node has.
func (m *Model) MostStates() int {
	if m.First == nil {
		return m.Classes
	}
	most := 0
	for node := range m.Nodes {
		most = max(most, m.States(node))
	}
	return most
}

// Penalty can stand for an infinite cost. It exceeds any sum of finite ones, so
// that a labelling that breaks constraints is first led to break fewer.
func (m *Model) Penalty() float64 {
	const margin = 1024 // for the number of terms
	return margin * float64(m.Nodes+len(m.Edges)) * math.Pow(1+float64(m.Largest), 2)
}

// SumOfTables is the sum of Tables, or nil if there are none.
func (m *Model) SumOfTables() []float32 {
	if m.Tables == nil {
		return nil
	}
	return sum(m.Tables, m.tableOffset(len(m.Edges)))
}

// NodeSpan is how many nodes or edges are worth handing to a thread.
const NodeSpan = 4096

// sum adds slices of the given length. It returns a lone slice itself.
func sum(parts [][]float32, length int) []float32 {
	switch len(parts) {
	case 0:
		return make([]float32, length)
	case 1:
		return parts[0]
	}
	total := pages.Make[float32](length)
	for _, part := range parts {
		kernel.Axpy(total, 1, part)
	}
	if finite(total) {
		return total
	}
	for i := range total { // a sum may have overflowed
		var exact float64
		for _, part := range parts {
			exact += float64(part[i])
		}
		total[i] = narrow(exact)
	}
	return total
}

// narrow rounds a cost to float32, and keeps a finite one finite.
func narrow(cost float64) float32 {
	if math.Abs(cost) > math.MaxFloat32 && !math.IsInf(cost, 0) {
		return float32(math.Copysign(math.MaxFloat32, cost))
	}
	return float32(cost)
}

// Tempered returns the problem with every cost divided by a temperature.
func Tempered(p *energy.Problem, temperature float64) *energy.Problem {
	if temperature == 1 {
		return p
	}
	tempered := *p
	tempered.Terms = slices.Clone(p.Terms)
	for i, t := range p.Terms {
		values := pages.Make[float32](len(t.Values))
		kernel.Scale(values, float32(1/temperature), t.Values)
		if !finite(values) {
			for j, cost := range t.Values {
				values[j] = narrow(float64(cost) / temperature)
			}
		}
		tempered.Terms[i].Values = values
	}
	return &tempered
}
