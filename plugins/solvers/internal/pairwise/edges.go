package pairwise

import (
	"github.com/potts/potts/sdk/kernel"
)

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
		cost += float64(table[m.tableOffset(edge)+int(a)*m.States(int(m.Edges[edge].To))+int(b)])
	}
	return cost
}

// ArcCost is what an arc's edge costs when the node that it leaves has state
// own and the neighbour has state other.
func (m *Model) ArcCost(a Arc, own, other int32) float64 {
	if a.Forward() {
		return m.Cost(a.Edge(), own, other)
	}
	return m.Cost(a.Edge(), other, own)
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
	from, to := m.tableOffset(edge), m.tableOffset(edge+1)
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

// tableOffset is where an edge's table starts among the edge tables.
// tableOffset(len(Edges)) is their whole length.
func (m *Model) tableOffset(edge int) int {
	if m.offsets == nil {
		return edge * m.Classes * m.Classes
	}
	return m.offsets[edge]
}

// MarginalOffset is where an edge's marginal starts in [energy.Solution].EdgeMarginals.
func (m *Model) MarginalOffset(edge int) int {
	if m.IsPotts() {
		return edge
	}
	return m.tableOffset(edge)
}
