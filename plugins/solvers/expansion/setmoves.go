package expansion

import (
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/sets"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// A setMove is an expansion move on a graph with further nodes, which stand for the sets' choices: those of
// Delong, Osokin, Isack and Boykov (2012) for label costs, and of Kohli, Ladický and Torr (2009) for robust
// Potts. A node of the problem has 1 if it takes the label.
type setMove struct {
	*mover
	label int32

	graph energy.Graph
	nodes [][2]float64
	edges [][4]float64 // as [maxflow.Binary.SetEdge] takes them
}

// descendWithSets improves states in place. m has all the terms of p but those over sets.
func descendWithSets(c *sdk.Call, p *energy.Problem, m *pairwise.Model, states []int32, limit int) (progress, error) {
	v := &mover{Model: m, states: states, forbidden: m.Penalty()}
	for _, t := range p.Terms {
		if t.Form.OverSets() {
			v.forbidden += m.Penalty() * finiteSize(t)
		}
	}
	return cycle(m.Classes, limit, func(label int32) (bool, error) {
		proposal, err := (&setMove{mover: v, label: label}).propose(c, p)
		if err != nil {
			return false, err
		}
		// Where both are forbidden, the cut has led to a labelling that breaks no more constraints.
		before, after := p.Energy(states), p.Energy(proposal)
		moved := after < before || math.IsInf(before, 1) && !slices.Equal(states, proposal)
		if moved {
			copy(states, proposal)
		}
		return moved, nil
	})
}

// finiteSize is about the most that a set's term charges for one node, without its infinite costs.
func finiteSize(t energy.Term) (size float64) {
	for _, cost := range slices.Concat(t.Values, t.Matrix) {
		if cost <= math.MaxFloat32 {
			size = max(size, math.Abs(float64(cost)))
		}
	}
	return size * max(1, float64(lanes.LargestMagnitude(t.Sets.Weights)))
}

// propose returns the states after the best move.
func (v *setMove) propose(c *sdk.Call, p *energy.Problem) ([]int32, error) {
	for node, state := range v.states {
		v.addNode(v.nodeCost(node, state), v.nodeCost(node, v.label))
	}
	for i, e := range v.Edges {
		a, b := v.states[e.From], v.states[e.To]
		v.addEdge(e.From, e.To, v.edgeCost(i, a, b), v.edgeCost(i, a, v.label), v.edgeCost(i, v.label, b), v.edgeCost(i, v.label, v.label))
	}
	for _, t := range p.Terms {
		for set := 0; t.Form.OverSets() && set < t.Sets.Count(); set++ {
			if t.Form == energy.SetLabels {
				v.addLabelCosts(sets.LabelsOf(t, set, p.Classes), t.Sets.Members(set))
			} else {
				v.addRobustPotts(sets.PottsOf(t, set, p.Classes), t.Sets, set)
			}
		}
	}
	if err := maxflow.Fits(&v.graph); err != nil {
		return nil, err
	}
	move, taken := maxflow.NewBinary(&v.graph), make([]int32, v.graph.Nodes)
	for node, costs := range v.nodes {
		move.AddNode(node, costs[0], costs[1])
	}
	for edge, costs := range v.edges {
		move.SetEdge(edge, costs[0], costs[1], costs[2], costs[3])
	}
	err := move.Minimise(c, taken)
	proposal := slices.Clone(v.states)
	for node := range proposal {
		if taken[node] == 1 {
			proposal[node] = v.label
		}
	}
	return proposal, err
}

func (v *setMove) addNode(zero, one float64) int32 {
	v.nodes = append(v.nodes, [2]float64{zero, one})
	v.graph.Nodes++
	return int32(v.graph.Nodes - 1)
}

func (v *setMove) addEdge(from, to int32, e00, e01, e10, e11 float64) {
	v.graph.Edges = append(v.graph.Edges, energy.Edge{From: from, To: to})
	v.edges = append(v.edges, [4]float64{e00, e01, e10, e11})
}

// chargeUnless charges a cost if the first node has 1 and the second 0.
func (v *setMove) chargeUnless(one, zero int32, cost float64) { v.addEdge(one, zero, 0, 0, cost, 0) }

// addLabelCosts adds a node that has 1 if the set uses the move's label, and one for each other
// label in use that has 1 if all its nodes leave it. The cut overstates only the cost of a pair of
// those others, where just one of them goes.
func (v *setMove) addLabelCosts(prices sets.Labels, members []int32) {
	const none = -1
	never, label := math.Inf(1), int(v.label)
	used, gone := v.addNode(0, v.finite(float64(prices.Costs[label]))), slices.Repeat([]int32{none}, v.Classes)
	for _, node := range members {
		own := v.states[node]
		if own == v.label {
			v.nodes[used][0] = never
			continue
		}
		if gone[own] == none {
			gone[own] = v.addNode(v.finite(float64(prices.Costs[own])), 0)
		}
		v.chargeUnless(node, used, never)
		v.chargeUnless(gone[own], node, never)
	}
	for b := range gone {
		if gone[b] == none {
			continue
		}
		v.chargeUnless(used, gone[b], v.finite(prices.Pair(label, b)))
		for a := range b {
			if gone[a] != none {
				v.addEdge(gone[a], gone[b], v.finite(prices.Pair(a, b)), 0, 0, 0)
			}
		}
	}
}

// addRobustPotts adds a node that has 1 if the set agrees on the move's label, and one that has
// 0 if it agrees on the cheapest of the other classes. With neither, the set pays its limit.
func (v *setMove) addRobustPotts(values sets.Potts, of *energy.Sets, set int) {
	dissent := func(entry int32) float64 { return v.finite(float64(values.Dissent(of.Weight(entry)))) }
	costs := make([]float64, v.Classes) // of agreeing on each class now
	for class := range costs {
		costs[class] = v.finite(float64(values.Costs[class]))
		for entry := of.First[set]; entry < of.First[set+1]; entry++ {
			if int(v.states[of.Nodes[entry]]) != class {
				costs[class] += dissent(entry)
			}
		}
	}
	costs[v.label] = math.Inf(1)
	rival := pairwise.ArgMin(costs)
	limit := v.finite(float64(values.Limit))
	takes, leaves := v.addNode(0, v.finite(float64(values.Costs[v.label]))-limit), v.addNode(costs[rival]-limit, 0)
	v.chargeUnless(takes, leaves, math.Inf(1))
	for entry := of.First[set]; entry < of.First[set+1]; entry++ {
		node := of.Nodes[entry]
		if v.states[node] != v.label {
			v.chargeUnless(takes, node, dissent(entry))
		}
		if v.states[node] == rival {
			v.chargeUnless(node, leaves, dissent(entry))
		}
	}
}
