package energy

import (
	"math"
	"slices"
)

// SubtractSetConditionals takes from a node table of scores what a term over sets charges for each
// state of each node while all other nodes keep theirs, but for a constant in each
// row. Unknown nodes are left out of their sets, and a table that has one is left out whole.
func (t *Term) SubtractSetConditionals(scores []float32, g *Graph, states []int32) {
	t.eachChange(g, states, func(nodes []int32, charges func(state int, visit func(charge))) {
		exact := make([]float64, g.States(int(nodes[0])))
		for state := range exact {
			charges(state, func(c charge) { exact[state] += t.cost(c) })
		}
		// A large set's cost would round the nodes' own away.
		least := slices.Min(exact)
		if math.IsInf(least, 1) {
			return
		}
		for _, node := range nodes {
			row := scores[g.Offset(int(node)):]
			for state, cost := range exact {
				row[state] -= float32(cost - least)
			}
		}
	})
}

// AddSetConditionalGradient is the backward pass of [Term.SubtractSetConditionals].
// forCosts is a loss's gradient for the cost of each state. Each of its rows must add up to zero.
func (t *Term) AddSetConditionalGradient(grad *Term, g *Graph, states []int32, forCosts []float32) {
	t.eachChange(g, states, func(nodes []int32, charges func(state int, visit func(charge))) {
		sums := make([]float64, g.States(int(nodes[0])))
		for _, node := range nodes {
			for state, value := range forCosts[g.Offset(int(node)):][:len(sums)] {
				sums[state] += float64(value)
			}
		}
		for state, sum := range sums {
			charges(state, func(c charge) { grad.addCharge(c, float32(sum)) })
		}
	})
}

// A changeVisitor is given nodes that a set cannot tell apart, and the set's charges if one of them alone takes a state.
type changeVisitor func(nodes []int32, charges func(state int, visit func(charge)))

func (t *Term) eachChange(g *Graph, states []int32, visit changeVisitor) {
	if t.Form == SetTables {
		t.eachTableChange(g, slices.Clone(states), visit)
		return
	}
	type kind struct {
		state  int32
		weight float64
	}
	t.eachTally(g, states, func(set int, counted tally) {
		var kinds []kind
		alike := map[kind][]int32{}
		for entry := t.Sets.First[set]; entry < t.Sets.First[set+1]; entry++ {
			node := t.Sets.Nodes[entry]
			k := kind{states[node], t.memberWeight(entry)}
			if alike[k] == nil && k.state != Unknown {
				kinds = append(kinds, k)
			}
			alike[k] = append(alike[k], node)
		}
		changed := counted
		changed.weights = make([]float64, g.Classes)
		for _, k := range kinds {
			visit(alike[k], func(state int, visit func(charge)) {
				copy(changed.weights, counted.weights)
				changed.weights[k.state] -= k.weight
				changed.weights[state] += k.weight
				t.chargeTally(changed, visit)
			})
		}
	})
}

// eachTableChange uses states as scratch space.
func (t *Term) eachTableChange(g *Graph, states []int32, visit changeVisitor) {
	first := 0
	for set := range t.Sets.Count() {
		members := t.Sets.Members(set)
		known := !slices.ContainsFunc(members, func(node int32) bool { return states[node] == Unknown })
		for i := 0; known && i < len(members); i++ {
			own := states[members[i]]
			visit(members[i:i+1], func(state int, visit func(charge)) {
				states[members[i]] = int32(state)
				visit(charge{index: first + t.tableEntry(g, set, states), times: 1})
				states[members[i]] = own
			})
		}
		first += t.Sets.setLength(g, t.Form, set)
	}
}
