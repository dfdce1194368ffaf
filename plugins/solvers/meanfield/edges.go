package meanfield

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// batch is how many nodes are updated together.
const batch = 256

// edgeTerms updates nodes under the terms on the edges, one set of nodes that
// share no edge at a time. That never raises the free energy of those terms.
type edgeTerms struct {
	model   *pairwise.Model
	arcs    pairwise.Adjacency
	sets    [][]int32
	others  kernel.Matrix // each node's costs under all the other terms
	workers []scratch

	// careful is set if there are tables, or costs too large for float32 sums.
	careful  bool
	matrices [][2]*kernel.Packed // for each of the model's: as the From node sees it, and the To node
}

type scratch struct {
	costs      kernel.Matrix
	neighbours [2]kernel.Matrix
	table      []float32
	exact      []float64
}

func newEdgeTerms(threads int, a *pages.Arena, m *pairwise.Model) *edgeTerms {
	// A Potts weight is taken off the agreeing label, which rounds the node's own cost.
	const largestPotts = 1e4
	strongest := lanes.LargestMagnitude(m.Potts)
	e := &edgeTerms{model: m, arcs: pairwise.NewAdjacency(m.Graph), careful: len(m.Tables) > 0 || strongest > largestPotts}
	e.sets, e.others = e.arcs.IndependentSets(), nodeRows(a, m)
	for _, t := range m.Matrices {
		e.careful = e.careful || !(largestOf(t) <= largestCost)
		matrix := padded(t.Matrix, m.Classes, 1)
		e.matrices = append(e.matrices, [2]*kernel.Packed{kernel.PackT(matrix), kernel.Pack(matrix)})
	}
	rows := func() kernel.Matrix { return kernel.NewMatrix(batch, lanes.Width(m.Classes)) }
	for range max(1, threads) {
		e.workers = append(e.workers, scratch{rows(), [2]kernel.Matrix{rows(), rows()}, make([]float32, m.LargestTable()), make([]float64, m.Classes)})
	}
	return e
}

// update renews every node's distribution.
func (e *edgeTerms) update(q kernel.Matrix, temperature float32) {
	for _, set := range e.sets {
		parallel.Spans(len(e.workers), len(set), batch, func(worker, from, to int) {
			s, nodes := &e.workers[worker], set[from:to]
			costs := s.costs.RowSpan(0, len(nodes))
			for i, node := range nodes {
				copy(costs.Row(i), e.others.Row(int(node)))
			}
			if e.careful {
				e.addTables(s, costs, nodes, q)
			} else {
				e.addPotts(costs, nodes, q)
				e.addMatrices(s, costs, nodes, q)
			}
			lanes.Gibbs(flat(costs), flat(costs), costs.Cols, temperature)
			for i, node := range nodes {
				copy(q.Row(int(node)), costs.Row(i))
			}
		})
	}
}

func (e *edgeTerms) addPotts(costs kernel.Matrix, nodes []int32, q kernel.Matrix) {
	if e.model.Potts == nil {
		return
	}
	for i, node := range nodes {
		for _, arc := range e.arcs.Of(int(node)) {
			kernel.Axpy(costs.Row(i), -e.model.Potts[arc.Edge()], q.Row(int(arc.Node)))
		}
	}
}

// addMatrices sums each node's weighted neighbours first, and so multiplies by
// a matrix once for each direction rather than for each edge.
func (e *edgeTerms) addMatrices(s *scratch, costs kernel.Matrix, nodes []int32, q kernel.Matrix) {
	for term, t := range e.model.Matrices {
		e.sumNeighbours(s, t.Values, nodes, q)
		for side, sums := range s.neighbours {
			e.matrices[term][side].MulAdd(costs, sums.RowSpan(0, len(nodes)))
		}
	}
}

// sumNeighbours sets the scratch's neighbours: over the edges that run from each node, and those that run to it.
func (e *edgeTerms) sumNeighbours(s *scratch, weights []float32, nodes []int32, q kernel.Matrix) {
	for _, sums := range s.neighbours {
		clear(sums.Data)
	}
	for i, node := range nodes {
		for _, arc := range e.arcs.Of(int(node)) {
			kernel.Axpy(s.neighbours[arc.ID&1].Row(i), weights[arc.Edge()], q.Row(int(arc.Node)))
		}
	}
}

// addTables works in float64. While a neighbour is unsure, every label may risk
// a forbidden pair, so infinity counts as a cost above all finite ones.
func (e *edgeTerms) addTables(s *scratch, costs kernel.Matrix, nodes []int32, q kernel.Matrix) {
	const forbidden = 1e3 * math.MaxFloat32
	labels := e.model.Classes
	for i, node := range nodes {
		row := costs.Row(i)[:labels]
		for label, cost := range row {
			s.exact[label] = float64(cost)
		}
		for _, arc := range e.arcs.Of(int(node)) {
			table, ownStep, otherStep := e.model.Table(arc.Edge(), s.table), 1, labels
			if arc.Forward() {
				ownStep, otherStep = labels, 1
			}
			for other, share := range q.Row(int(arc.Node))[:labels] {
				for own := 0; share > 0 && own < labels; own++ {
					s.exact[own] += float64(share) * min(forbidden, float64(table[own*ownStep+other*otherStep]))
				}
			}
		}
		least := slices.Min(s.exact)
		for label, cost := range s.exact {
			row[label] = float32(min(cost-least, math.MaxFloat32))
		}
	}
}
