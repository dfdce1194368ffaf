package auto

import (
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk"
)

// A mover makes moves in which every node has some states to choose from, and all choose at once. The best
// outcome is found exactly, by variable elimination. Where that would take too large a table, some nodes keep their states.
// Fusion, local search and the exact solution of a small problem differ only in the choices.
type mover struct {
	*factorGraph
	call   *sdk.Call
	random *rand.Rand
	source rand.PCG // held here, so that two walkers' sources never share a cache line
	work   int      // done so far, in units of about a nanosecond

	places    []int32    // each node's place among the variables, or unseen or settled
	variables []variable // the region that is being solved
	offered   []int32    // the memory of their choices
	planner
	tables
}

// The places of nodes that are not in the region.
const unseen, settled = -1, -2

// A variable is a node of the region.
type variable struct {
	node    int32
	choices []int32 // the first is its present state
	turn    int     // when it is eliminated
	scope   []int32 // the variables that it is joined to by then
	inputs  []int32 // the variables whose results it takes

	// For each choice of the scope's states, the last varying slowest: the least cost, and the choice that has it.
	least []float64
	best  []int32
	taken int
}

// An offer appends to choices the states that a node may take instead of its present one.
type offer func(choices []int32, node int32) []int32

// A room limits the entries of one variable's table, and of all the results that a region keeps.
type room struct {
	table, total int
	// orNothing abandons the move as soon as it cannot be exact.
	orNothing bool
}

// regionSize is the most nodes that are solved at once. It keeps the planner's sets of neighbours short.
const regionSize = 1024

// The work of planning for a variable, and of visiting a node or one of its factors.
const variableWork, visitWork = 1000, 10

func newMover(c *sdk.Call, g *factorGraph, seed uint64) *mover {
	v := &mover{factorGraph: g, call: c, places: make([]int32, g.Nodes)}
	v.source.Seed(seed, 0)
	v.random = rand.New(&v.source)
	return v
}

// move improves states in place, and reports whether no other choices would be better.
func (v *mover) move(states []int32, others offer, limits room) (exact bool) {
	return v.eachRegion(states, others, limits, func(order []int32) {
		v.eliminate(order, states, v.minimise)
		v.choose(order, states)
	})
}

// eachRegion has each region solved, given the order for its variables. It reports whether every node kept its choices, and no region was cut short.
func (v *mover) eachRegion(states []int32, others offer, limits room, solve func(order []int32)) (exact bool) {
	for node := range v.places {
		v.places[node] = unseen
	}
	v.work += visitWork * v.Nodes
	exact = true
	for i, first := 0, v.random.IntN(v.Nodes); i < v.Nodes; i++ {
		whole := v.grow(int32((first+i)%v.Nodes), states, others)
		if len(v.variables) == 0 {
			continue
		}
		v.work += variableWork * len(v.variables)
		order, allFree := v.plan(limits)
		exact = exact && whole && allFree
		if !exact && limits.orNothing || v.call.Err() != nil {
			return false
		}
		solve(order)
		for _, x := range v.variables {
			v.places[x.node] = settled
		}
	}
	return exact
}

// grow gathers a region of nodes that have a choice, breadth first, and reports whether it took all that are joined to the seed.
func (v *mover) grow(seed int32, states []int32, others offer) (whole bool) {
	v.variables, v.offered, whole = v.variables[:0], v.offered[:0], true
	admit := func(node int32) {
		if v.places[node] != unseen {
			return
		}
		first := len(v.offered)
		v.offered = others(append(v.offered, states[node]), node)
		switch choices := v.offered[first:]; {
		case len(choices) == 1:
			v.places[node], v.offered = settled, v.offered[:first]
		case len(v.variables) == regionSize:
			whole, v.offered = false, v.offered[:first]
		default:
			v.places[node] = int32(len(v.variables))
			v.variables = slices.Grow(v.variables, 1)[:len(v.variables)+1]
			x := &v.variables[v.places[node]]
			*x = variable{node: node, choices: choices, scope: x.scope[:0], inputs: x.inputs[:0]}
		}
	}
	admit(seed)
	for i := 0; i < len(v.variables) && whole; i++ {
		for _, l := range v.linksOf(v.variables[i].node) {
			for _, m := range v.factors[l.factor].members {
				admit(m.node)
			}
		}
	}
	return whole
}
