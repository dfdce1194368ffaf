// Package pairwise turns a problem's terms into the form that solvers read:
// one node table, one Potts weight for each edge, and whatever else lies on the
// edges. It also refuses the costs that no solver can use, and lists each
// node's neighbours.
package pairwise

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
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
	m := Gather(p)
	var err error
	if m.Range, err = Check(p); err != nil {
		return nil, err
	}
	return m, nil
}

// Gather is [New] for a solver that reads the edge tables once, and would be
// slowed by a pass to check them. It must call [Model.Recheck], and has no Range.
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

// TableOffset is where an edge's table starts among the edge tables.
// TableOffset(len(Edges)) is their whole length.
func (m *Model) TableOffset(edge int) int {
	if m.offsets == nil {
		return edge * m.Classes * m.Classes
	}
	return m.offsets[edge]
}

// Cost is what an edge costs when its From node has state a and its To node has b.
func (m *Model) Cost(edge int, a, b int32) float64 {
	var cost float64
	if m.Potts != nil && a != b {
		cost = float64(m.Potts[edge])
	}
	for i := range m.Matrices {
		cost += float64(m.Matrices[i].PairCost(edge, m.Classes, a, b))
	}
	for _, table := range m.Tables {
		cost += float64(table[m.TableOffset(edge)+int(a)*m.States(int(m.Edges[edge].To))+int(b)])
	}
	return cost
}

// Table returns all of an edge's costs, with a row for each state of its From
// node. That is a term's own memory where one table is all there is, and
// otherwise scratch, which must hold LargestTable values.
func (m *Model) Table(edge int, scratch []float32) []float32 {
	table := m.quickTable(edge, scratch)
	if finite(table) {
		return table
	}
	m.unusualTable.Store(true)
	if &table[0] == &scratch[0] { // the sum may have overflowed, or multiplied zero by infinity
		cols := m.States(int(m.Edges[edge].To))
		for i := range table {
			table[i] = narrow(m.Cost(edge, int32(i/cols), int32(i%cols)))
		}
	}
	return table
}

// quickTable is Table in plain float32 arithmetic.
func (m *Model) quickTable(edge int, scratch []float32) []float32 {
	from, to := m.TableOffset(edge), m.TableOffset(edge+1)
	if m.Potts == nil && len(m.Matrices) == 0 && len(m.Tables) == 1 {
		return m.Tables[0][from:to]
	}
	table := scratch[:to-from]
	clear(table)
	if m.Potts != nil {
		rows, cols := m.States(int(m.Edges[edge].From)), m.States(int(m.Edges[edge].To))
		for i := range table {
			table[i] = m.Potts[edge]
		}
		for state := range min(rows, cols) {
			table[state*cols+state] = 0
		}
	}
	for _, t := range m.Matrices {
		kernel.Axpy(table, t.Values[edge], t.Matrix)
	}
	for _, values := range m.Tables {
		kernel.Axpy(table, 1, values[from:to])
	}
	return table
}

// LargestTable is the number of costs in the largest edge's table.
func (m *Model) LargestTable() int {
	if m.offsets == nil {
		return m.Classes * m.Classes
	}
	largest := 0
	for edge := range m.Edges {
		largest = max(largest, m.offsets[edge+1]-m.offsets[edge])
	}
	return largest
}

// Padded returns the unary costs in the rows of [lanes.Pad]. Every node must
// have Classes states, and pass [Model.CheckNodes].
func (m *Model) Padded(threads int) []float32 {
	width := lanes.Width(m.Classes)
	rows := pages.Make[float32](m.Nodes * width)
	parallel.Spans(threads, m.Nodes, NodeSpan, func(_, from, to int) {
		lanes.Pad(rows[from*width:to*width], m.Unary[from*m.Classes:], m.Classes)
	})
	return rows
}

// NodeSpan is how many nodes or edges are worth handing to a thread.
const NodeSpan = 4096

// CheckNodes returns [ErrForbidden] if some node has no state of finite cost.
func (m *Model) CheckNodes() error {
	for node := 0; m.Infinite && node < m.Nodes; node++ {
		if slices.Min(m.Node(node)) > math.MaxFloat32 {
			return fmt.Errorf("node %d has no state of finite cost, so %w", node, ErrForbidden)
		}
	}
	return nil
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
		if kernel.Scale(values, float32(1/temperature), t.Values); !finite(values) {
			for j, cost := range t.Values {
				values[j] = narrow(float64(cost) / temperature)
			}
		}
		tempered.Terms[i].Values = values
	}
	return &tempered
}

// Cheapest returns each node's state of least unary cost.
func (m *Model) Cheapest() []int32 {
	states := make([]int32, m.Nodes)
	for node := range states {
		states[node] = ArgMin(m.Node(node))
	}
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

// MarginalOffset is where an edge's marginal starts in [energy.Solution].EdgeMarginals.
func (m *Model) MarginalOffset(edge int) int {
	if m.IsPotts() {
		return edge
	}
	return m.TableOffset(edge)
}
