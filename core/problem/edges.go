package problem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/energy"
)

// An EdgeList has the arrays of a problem on any graph whose nodes all have the same labels. Those that are not given stay zero.
type EdgeList struct {
	// Unary is nodes × labels: the cost of each label.
	Unary Array
	// Edges is edges × 2, of integers: the two nodes of each edge. Two nodes may be joined several times.
	Edges Array
	// Weights has one for each edge, or one for all; by default 1. Matrix is as for a [Grid].
	Weights, Matrix Array
	// Tables, in place of those two, is edges × labels × labels. An edge costs the entry whose row is the label of its first node.
	Tables Array
}

// FromEdgeList returns an edge list's problem. The arrays are not copied, and must not change while it is in use.
func FromEdgeList(g EdgeList) (*Problem, error) {
	for name, a := range map[string]*Array{"unary": &g.Unary, "edges": &g.Edges, "weights": &g.Weights, "matrix": &g.Matrix, "tables": &g.Tables} {
		a.name = name
	}
	if err := g.checkSize(); err != nil {
		return nil, err
	}
	nodes, labels, edges := g.Unary.header.Shape[0], g.Unary.header.Shape[1], g.Edges.header.Len()/2
	pair, err := g.pairCosts(edges, labels)
	if err := cmp.Or(err, checkMatrix(g.Matrix, labels)); err != nil {
		return nil, err
	}
	m := model{Graph: &energy.Graph{Nodes: nodes, Classes: labels}, weighted: !g.Tables.given(), unary: g.Unary.costs(labels), pair: pair}
	p := &Problem{
		shape: []int{nodes}, states: m.States, pairForm: energy.EdgeTables,
		size: size{nodes: nodes, edges: edges, labels: labels, unaryCosts: m.unary.count, pairCosts: pair.count, readingBytes: edgeBytes * edges},
	}
	if m.weighted {
		p.pairForm = energy.EdgeWeights
	}
	if g.Matrix.given() {
		p.size.matrixCosts = labels * labels
	}
	p.load = sync.OnceValues(func() (*model, error) {
		var errEdges, errMatrix error
		m.Edges, errEdges = readEdges(g.Edges, nodes)
		m.matrix, errMatrix = g.Matrix.allCosts()
		return &m, cmp.Or(errEdges, errMatrix)
	})
	return p, nil
}

func (g EdgeList) checkSize() error {
	unary, edges := g.Unary.header.Shape, g.Edges.header.Shape
	switch {
	case len(unary) != 2 || slices.Min(unary) < 1:
		return fmt.Errorf("unary has the shape %v; with edges it must be nodes × labels, neither of them 0", unary)
	case unary[0] > MaxNodes || unary[1] > MaxStates || unary[0]*unary[1] > MaxCosts:
		return fmt.Errorf("unary has the shape %v, past the limits of %d nodes, %d labels and %d costs", unary, MaxNodes, MaxStates, MaxCosts)
	case !g.Edges.given() || g.Edges.header.Len() > 0 && (len(edges) != 2 || edges[1] != 2):
		return fmt.Errorf("edges has the shape %v; give a row of two nodes for each edge", edges)
	case max(g.Edges.header.Len()/2, g.Tables.header.Len()) > MaxCosts:
		return fmt.Errorf("the edges have more than %d costs, which is the limit", MaxCosts)
	}
	return cmp.Or(g.Unary.checkLength(), g.Edges.checkLength(), g.Weights.checkLength(), g.Tables.checkLength())
}

func (g EdgeList) pairCosts(edges, labels int) (costs, error) {
	switch tables := []int{edges, labels, labels}; {
	case g.Tables.given() && (g.Weights.given() || g.Matrix.given()):
		return costs{}, errors.New("tables hold the whole cost of each edge; leave out weights and matrix")
	case g.Tables.given() && !slices.Equal(g.Tables.header.Shape, tables):
		return costs{}, fmt.Errorf("tables has the shape %v, but it must have %v: edges × labels × labels", g.Tables.header.Shape, tables)
	case g.Tables.given():
		return g.Tables.costs(labels * labels), nil
	case !g.Weights.given():
		return repeated(1, edges), nil
	case slices.Equal(g.Weights.header.Shape, []int{edges}):
		return g.Weights.costs(0), nil
	case g.Weights.header.Len() != 1:
		return costs{}, fmt.Errorf("weights has the shape %v, but there are %d edges; give one for each, or one number", g.Weights.header.Shape, edges)
	}
	weight, err := g.Weights.allCosts()
	if err != nil {
		return costs{}, err
	}
	return repeated(weight[0], edges), nil
}

func readEdges(a Array, nodes int) ([]energy.Edge, error) {
	edges := make([]energy.Edge, a.header.Len()/2)
	for p := range a.costs(2).parts {
		if p.err != nil {
			return nil, p.err
		}
		if bad := p.asEdges(edges[p.first/2:], nodes); bad >= 0 {
			return nil, fmt.Errorf("edge %d joins %.15g and %.15g; give two different nodes from 0 to %d", p.first/2+bad, p.at(2*bad), p.at(2*bad+1), nodes-1)
		}
	}
	return edges, nil
}

func (t tables[T]) asEdges(into []energy.Edge, nodes int) (bad int) {
	for i := range into[:len(t.values)/2] {
		first, second := t.values[2*i], t.values[2*i+1]
		from, to := int64(first), int64(second)
		if T(from) != first || T(to) != second || from == to || max(uint64(from), uint64(to)) >= uint64(nodes) {
			return i
		}
		into[i] = energy.Edge{From: int32(from), To: int32(to)}
	}
	return -1
}
