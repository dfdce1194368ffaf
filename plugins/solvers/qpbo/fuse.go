package qpbo

import (
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// A Fusion is what roof duality knows of the mixtures of two labellings, in which each node has its state in one or the other.
type Fusion struct {
	States  []int32 // a mixture that is no worse than the first labelling, which undecided nodes follow
	Decided []uint8 // 1 for each node that has its state in every best mixture
	Bound   float64 // no mixture has less energy
}

// fusionBytes is the memory of [Fuse] for each node of a graph with two edges a node.
const fusionBytes = 2*maxflow.BinaryBytes + 192

// Fuse mixes two labellings. Beyond one pass over the model, its cost depends only on the nodes where they differ.
func Fuse(c *sdk.Call, m *pairwise.Model, first, second []int32) (Fusion, error) {
	defer pairwise.Reclaim(m.Graph)
	choice := newChoice(m, first, second)
	sides, bound, err := choice.cut(c)
	if err != nil {
		return Fusion{}, err
	}
	f := Fusion{States: make([]int32, m.Nodes), Decided: make([]uint8, m.Nodes), Bound: bound}
	for node, variable := range choice.variables {
		f.States[node] = first[node]
		if variable == agreed || sides[2*variable] != sides[2*variable+1] {
			f.Decided[node] = 1
		}
		if variable != agreed && sides[2*variable] > sides[2*variable+1] {
			f.States[node] = second[node]
		}
	}
	return f, nil
}

// A choice is the two-label energy of a fusion: label 1 takes the second labelling's state.
//
// Its graph has node 2v for variable v, and node 2v+1 for that variable's negation. An edge that favours
// unequal labels favours equal ones once one end is negated, so every edge has a place where a cut can stand for it.
type choice struct {
	variables []int32      // of each of the model's nodes
	constant  float64      // what every mixture pays
	costs     [][2]float64 // of each variable's labels
	edges     []energy.Edge
	alone     [][2]float64 // for each pair of mirrored edges, the cost of the first's From alone having label 1, and of its To alone
}

// agreed stands for the variable of a node that has the same state in both labellings.
const agreed = -1

func newChoice(m *pairwise.Model, first, second []int32) *choice {
	penalty := m.Penalty()
	h, differing := &choice{variables: make([]int32, m.Nodes)}, int32(0)
	for node := range h.variables {
		h.variables[node] = agreed
		if first[node] != second[node] {
			h.variables[node] = differing
			differing++
		}
	}
	h.reserve(m.Edges, differing)
	for node, variable := range h.variables {
		own := m.Node(node)
		h.add(variable, [2]float64{min(float64(own[first[node]]), penalty), min(float64(own[second[node]]), penalty)})
	}
	for i, e := range m.Edges {
		cost := func(a, b []int32) float64 { return min(m.Cost(i, a[e.From], b[e.To]), penalty) }
		switch from, to := h.variables[e.From], h.variables[e.To]; {
		case from == agreed && to == agreed:
			h.constant += cost(first, first)
		case from == agreed || to == agreed:
			h.add(max(from, to), [2]float64{cost(first, first), cost(second, second)})
		default:
			h.join(from, to, [2][2]float64{{cost(first, first), cost(first, second)}, {cost(second, first), cost(second, second)}})
		}
	}
	return h
}

// reserve makes room for the variables and for the edges between them.
func (h *choice) reserve(edges []energy.Edge, variables int32) {
	joined := 0
	for _, e := range edges {
		if h.variables[e.From] != agreed && h.variables[e.To] != agreed {
			joined++
		}
	}
	h.costs, h.edges, h.alone = make([][2]float64, variables), make([]energy.Edge, 0, 2*joined), make([][2]float64, 0, joined)
}

func (h *choice) add(variable int32, costs [2]float64) {
	if variable == agreed {
		h.constant += costs[0]
		return
	}
	h.costs[variable][0] += costs[0]
	h.costs[variable][1] += costs[1]
}

func (h *choice) join(from, to int32, table [2][2]float64) {
	fromCosts, toCosts, rest := maxflow.Split(table)
	h.add(from, fromCosts)
	h.add(to, toCosts)
	e, alone := energy.Edge{From: 2 * from, To: 2 * to}, [2]float64{rest[1][0], rest[0][1]}
	if rest[0][0]+rest[1][1] > 0 {
		e.To, alone = 2*to+1, [2]float64{rest[1][1], rest[0][0]}
	}
	h.edges, h.alone = append(h.edges, e, energy.Edge{From: e.From ^ 1, To: e.To ^ 1}), append(h.alone, alone)
}

// cut labels the variables and their negations as if they were independent, and returns the roof dual.
// Since it is the minimum cut with the fewest 1s, a node with label 1 has it in every minimum cut.
func (h *choice) cut(c *sdk.Call) (sides []int32, bound float64, err error) {
	g := &energy.Graph{Nodes: 2 * len(h.costs), Edges: h.edges}
	if err := maxflow.Fits(g); err != nil {
		return nil, 0, err
	}
	network, bound := maxflow.NewBinary(g), h.constant
	for variable, costs := range h.costs {
		network.AddNode(2*variable, costs[0], costs[1])
		network.AddNode(2*variable+1, costs[1], costs[0])
		bound += min(costs[0], costs[1])
	}
	for i, alone := range h.alone {
		network.SetEdge(2*i, 0, alone[1], alone[0], 0)
		network.SetEdge(2*i+1, 0, alone[0], alone[1], 0)
	}
	sides = make([]int32, g.Nodes)
	err = network.Minimise(c, sides)
	return sides, bound + network.Capacity(c.Threads, sides)/2, err
}
