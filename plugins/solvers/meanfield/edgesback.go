package meanfield

import (
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/parallel"
)

// An edgeBackward is the backward pass of [edgeTerms.update].
//
// An edge's costs act alike in both directions. So the gradient for a node's distribution
// is the same sum over its neighbours as its costs were, with their forCosts in place of
// their q. Taking the sets in reverse, each neighbour's newest forCosts is the one that read the node.
type edgeBackward struct {
	*edgeTerms  // of the problem without its forbidding costs
	temperature float32

	forPotts, forMatrices, forTables []*energy.Term
}

// newEdgeBackward returns nil if no term lies on the edges.
func newEdgeBackward(f *field, p *energy.Problem, into []energy.Term) *edgeBackward {
	e, soft := &edgeBackward{temperature: f.temperature}, &energy.Problem{Graph: p.Graph}
	for t, term := range p.Terms {
		switch {
		case term.Form == energy.EdgeTables:
			e.forTables = append(e.forTables, &into[t])
		case term.Form != energy.EdgeWeights:
			continue
		case term.Matrix == nil:
			e.forPotts = append(e.forPotts, &into[t])
		default:
			e.forMatrices = append(e.forMatrices, &into[t])
		}
		soft.Terms = append(soft.Terms, energy.Term{Form: term.Form, Values: softCosts(term.Values), Matrix: softCosts(term.Matrix)})
	}
	if soft.Terms == nil {
		return nil
	}
	e.edgeTerms = newEdgeTerms(f.Threads, f.Arena, pairwise.Gather(soft))
	return e
}

// softCosts has zero for each cost that is large enough to forbid a choice. One of the
// two nodes then has no chance of its label, so no gradient passes that way.
func softCosts(costs []float32) []float32 {
	const forbidding = 1e6
	if lanes.LargestMagnitude(costs) < forbidding {
		return costs
	}
	costs = slices.Clone(costs)
	for i, cost := range costs {
		if max(cost, -cost) >= forbidding {
			costs[i] = 0
		}
	}
	return costs
}

// undoUpdate sets forCosts, adds to the terms' gradients, and takes q back to what it was before.
func (e *edgeBackward) undoUpdate(forCosts, forQ, q, before kernel.Matrix) {
	for _, set := range slices.Backward(e.sets) {
		// Each batch has its own share of each matrix's gradient, so that they add up in a fixed order.
		shares := make([][]kernel.Matrix, (len(set)+batch-1)/batch)
		parallel.Spans(len(e.workers), len(set), batch, func(worker, from, to int) {
			s, nodes := &e.workers[worker], set[from:to]
			rows, own := e.collect(s, nodes, forCosts, forQ), s.neighbours[0].RowSpan(0, len(nodes))
			for i, node := range nodes {
				copy(own.Row(i), q.Row(int(node)))
				copy(q.Row(int(node)), before.Row(int(node)))
			}
			undoGibbs(rows, rows, own, e.temperature)
			for i, node := range nodes {
				copy(forCosts.Row(int(node)), rows.Row(i))
				e.addPairGradients(int(node), rows.Row(i), q)
			}
			for term := range e.forMatrices {
				shares[from/batch] = append(shares[from/batch], e.addMatrixGradient(s, term, nodes, rows, q))
			}
		})
		labels := e.model.Classes
		for _, share := range shares {
			for term, matrix := range share {
				for label := range labels {
					kernel.Axpy(e.forMatrices[term].Matrix[label*labels:][:labels], 1, matrix.Row(label))
				}
			}
		}
	}
}

// collectRest adds to forQ what the first iteration read of the starting distributions along edges.
func (e *edgeBackward) collectRest(forCosts, forQ kernel.Matrix) {
	for _, set := range slices.Backward(e.sets) {
		parallel.Spans(len(e.workers), len(set), batch, func(worker, from, to int) {
			rows := e.collect(&e.workers[worker], set[from:to], forCosts, forQ)
			for i, node := range set[from:to] {
				copy(forQ.Row(int(node)), rows.Row(i))
				clear(forCosts.Row(int(node)))
			}
		})
	}
}

// collect returns, in the scratch's costs, the whole gradient for some nodes' distributions.
func (e *edgeBackward) collect(s *scratch, nodes []int32, forCosts, forQ kernel.Matrix) kernel.Matrix {
	rows := s.costs.RowSpan(0, len(nodes))
	for i, node := range nodes {
		copy(rows.Row(i), forQ.Row(int(node)))
		for _, tables := range e.model.Tables {
			e.eachEntry(int(node), func(entry, own, other, neighbour int) {
				rows.Row(i)[own] += tables[entry] * forCosts.Row(neighbour)[other]
			})
		}
	}
	e.addPotts(rows, nodes, forCosts)
	e.addMatrices(s, rows, nodes, forCosts)
	return rows
}

// eachEntry visits the entries of a node's edge tables, each with the node's label and its neighbour's.
func (e *edgeBackward) eachEntry(node int, visit func(entry, own, other, neighbour int)) {
	labels := e.model.Classes
	for _, arc := range e.arcs.Of(node) {
		for row := range labels {
			for col := range labels {
				if entry := (arc.Edge()*labels+row)*labels + col; arc.Forward() {
					visit(entry, row, col, int(arc.Node))
				} else {
					visit(entry, col, row, int(arc.Node))
				}
			}
		}
	}
}

// addPairGradients is for the Potts weights and the tables of one node's edges.
func (e *edgeBackward) addPairGradients(node int, forCosts []float32, q kernel.Matrix) {
	for _, into := range e.forPotts {
		for _, arc := range e.arcs.Of(node) {
			into.Values[arc.Edge()] -= kernel.Dot(forCosts, q.Row(int(arc.Node)))
		}
	}
	for _, into := range e.forTables {
		e.eachEntry(node, func(entry, own, other, neighbour int) { into.Values[entry] += forCosts[own] * q.Row(neighbour)[other] })
	}
}

// addMatrixGradient adds to the gradient for one term's weights, and returns that for its padded matrix.
func (e *edgeBackward) addMatrixGradient(s *scratch, term int, nodes []int32, forCosts, q kernel.Matrix) kernel.Matrix {
	forMatrix := kernel.NewMatrix(q.Cols, q.Cols)
	sides := [2]kernel.Matrix{s.neighbours[0].RowSpan(0, len(nodes)), s.neighbours[1].RowSpan(0, len(nodes))}
	e.sumNeighbours(s, e.model.Matrices[term].Values, nodes, q)
	kernel.MulATAdd(forMatrix, forCosts, sides[0])
	kernel.MulATAdd(forMatrix, sides[1], forCosts)
	for side, forSums := range sides {
		e.matrices[term][1-side].Mul(forSums, forCosts)
	}
	for i, node := range nodes {
		for _, arc := range e.arcs.Of(int(node)) {
			e.forMatrices[term].Values[arc.Edge()] += kernel.Dot(sides[arc.ID&1].Row(i), q.Row(int(arc.Node)))
		}
	}
	return forMatrix
}
