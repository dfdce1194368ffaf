package auto

import (
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/energy"
)

// forbidden stands for an infinite cost, so that a labelling that breaks fewer constraints is the better.
// It is far above any sum of products of two float32s.
const forbidden = 1e100

// A factor is a cost over some nodes, be they an edge's or a set's: its weight times an entry of its table.
type factor struct {
	members []member
	table   []float32
	weight  float32
	origin  int32 // the entry for state 0 at every member
}

// A member is a factor's node, and how far along the table each of its states moves.
type member struct{ node, stride int32 }

// A link is a member as its node sees it.
type link struct{ factor, stride int32 }

func (f *factor) entry(states []int32) int32 {
	entry := f.origin
	for _, m := range f.members {
		entry += states[m.node] * m.stride
	}
	return entry
}

func (f *factor) cost(entry int32) float64 {
	if f.table[entry] == 0 { // even under an infinite weight
		return 0
	}
	return finite(float64(f.weight) * float64(f.table[entry]))
}

func finite(cost float64) float64 {
	if cost > forbidden {
		return forbidden
	}
	return cost
}

// A factorGraph is a model's node table, and all its other terms as factors that share those terms' memory.
type factorGraph struct {
	*pairwise.Model
	factors []factor
	first   []int32 // node i's links are links[first[i]:first[i+1]]
	links   []link
}

func newFactorGraph(m *pairwise.Model, setTables []energy.Term) *factorGraph {
	g := &factorGraph{Model: m, factors: make([]factor, 0, len(m.Edges))}
	g.addEdges()
	for _, t := range setTables {
		g.addSets(t)
	}
	g.link()
	return g
}

func (g *factorGraph) addEdges() {
	add := func(edge int, f factor, fromStride, toStride int) {
		if f.weight != 0 {
			e := g.Edges[edge]
			f.members = []member{{e.From, int32(fromStride)}, {e.To, int32(toStride)}}
			g.factors = append(g.factors, f)
		}
	}
	// The Potts matrix is constant along its diagonals, so one entry for each of those will do.
	middle := g.MostStates() - 1
	unequal := slices.Repeat([]float32{1}, 2*middle+1)
	unequal[middle] = 0
	for edge, weight := range g.Potts {
		add(edge, factor{table: unequal, weight: weight, origin: int32(middle)}, 1, -1)
	}
	for _, t := range g.Matrices {
		for edge, weight := range t.Values {
			add(edge, factor{table: t.Matrix, weight: weight}, g.Classes, 1)
		}
	}
	for edge, tables := 0, g.SumOfTables(); len(tables) > 0; edge++ {
		rows, cols := g.States(int(g.Edges[edge].From)), g.States(int(g.Edges[edge].To))
		add(edge, factor{table: tables[:rows*cols], weight: 1}, cols, 1)
		tables = tables[rows*cols:]
	}
}

func (g *factorGraph) addSets(t energy.Term) {
	tables := t.Values
	for set := range t.Sets.Count() {
		members, entries := make([]member, len(t.Sets.Members(set))), int32(1)
		for i, node := range slices.Backward(t.Sets.Members(set)) {
			members[i] = member{node, entries}
			entries *= int32(g.States(int(node)))
		}
		g.factors, tables = append(g.factors, factor{members: members, table: tables[:entries], weight: 1}), tables[entries:]
	}
}

func (g *factorGraph) link() {
	// first[i+1] is node i's cursor while filling, and so ends as node i+1's start.
	first := make([]int32, g.Nodes+2)
	for _, f := range g.factors {
		for _, m := range f.members {
			first[m.node+2]++
		}
	}
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	g.links = make([]link, first[g.Nodes+1])
	for i, f := range g.factors {
		for _, m := range f.members {
			g.links[first[m.node+1]] = link{int32(i), m.stride}
			first[m.node+1]++
		}
	}
	g.first = first[:g.Nodes+1]
}

func (g *factorGraph) linksOf(node int32) []link { return g.links[g.first[node]:g.first[node+1]] }

func (g *factorGraph) ownCost(node, state int32) float64 {
	return finite(float64(g.Unary[g.Offset(int(node))+int(state)]))
}

// energy counts each infinite cost as [forbidden].
func (g *factorGraph) energy(states []int32) (sum float64) {
	for node, state := range states {
		sum += g.ownCost(int32(node), state)
	}
	for i := range g.factors {
		sum += g.factors[i].cost(g.factors[i].entry(states))
	}
	return sum
}
