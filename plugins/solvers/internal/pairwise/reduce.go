package pairwise

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// SplitSetTables separates a problem's tables over sets from its other terms.
func SplitSetTables(p *energy.Problem) (others *energy.Problem, tables []energy.Term) {
	others = &energy.Problem{Graph: p.Graph, Start: p.Start, Want: p.Want}
	for _, t := range p.Terms {
		if t.Form == energy.SetTables {
			tables = append(tables, t)
		} else {
			others.Terms = append(others.Terms, t)
		}
	}
	return others, tables
}

// ThroughPairs lets a solver of nodes and edges take tables over sets. Each set becomes a further node with
// a state for each entry of its table, and edges to its members that forbid them any other states than the entry's.
// That changes neither the optimum, nor the marginals, nor log Z.
func ThroughPairs(p *energy.Problem, solve func(*energy.Problem) (energy.Solution, error)) (energy.Solution, error) {
	others, tables := SplitSetTables(p)
	if tables == nil {
		return solve(p)
	}
	if err := CheckForms(others); err != nil {
		return energy.Solution{}, err
	}
	m := Gather(others)
	if p.Start != nil {
		if _, err := m.Starting(1, p.Start); err != nil {
			return energy.Solution{}, err
		}
	}
	s, err := solve(reduce(m, tables, p))
	if err != nil {
		return energy.Solution{}, err
	}
	s.States = s.States[:p.Nodes]
	s.Energy = p.Energy(s.States)
	if s.Bound != nil {
		s.Bound = new(min(*s.Bound, s.Energy))
	}
	if s.Marginals != nil {
		s.Marginals = s.Marginals[:len(m.Unary)]
	}
	if s.EdgeMarginals != nil {
		s.EdgeMarginals = m.ownEdgeMarginals(s.EdgeMarginals)
	}
	return s, nil
}

// reduce returns the problem whose first nodes and edges are the model's, and whose others stand for the sets.
func reduce(m *Model, tables []energy.Term, p *energy.Problem) *energy.Problem {
	g := &energy.Graph{Nodes: m.Nodes, Classes: m.Classes, Edges: slices.Clone(m.Edges)}
	for node := range m.Nodes + 1 {
		g.First = append(g.First, int32(m.Offset(node)))
	}
	unary, start := slices.Clip(m.Unary), slices.Clip(p.Start)
	for _, t := range tables {
		unary = append(unary, t.Values...)
		for set := range t.Sets.Count() {
			entries, started := int32(1), int32(0)
			for _, member := range t.Sets.Members(set) {
				states := int32(m.States(int(member)))
				g.Edges, entries = append(g.Edges, energy.Edge{From: member, To: int32(g.Nodes)}), entries*states
				if start != nil {
					started = started*states + start[member]
				}
			}
			g.First, g.Nodes = append(g.First, g.First[g.Nodes]+entries), g.Nodes+1
			if start != nil {
				start = append(start, started)
			}
		}
	}
	terms := []energy.Term{{Form: energy.NodeTable, Values: unary}, {Form: energy.EdgeTables, Values: m.reducedTables(g)}}
	return &energy.Problem{Graph: g, Terms: append(terms, m.Kernels...), Start: start, Want: p.Want}
}

// reducedTables returns the edge tables of a graph from [reduce].
func (m *Model) reducedTables(g *energy.Graph) []float32 {
	offsets, scratch := g.EdgeOffsets(), make([]float32, m.LargestTable())
	values := slices.Repeat([]float32{float32(math.Inf(1))}, offsets[len(g.Edges)])
	stride := 0 // between the entries of a set's table that differ by one in a member's state
	for i, e := range g.Edges {
		table := values[offsets[i]:offsets[i+1]]
		if i < len(m.Edges) {
			copy(table, m.Table(i, scratch))
			continue
		}
		states, entries := g.States(int(e.From)), g.States(int(e.To))
		if i == 0 || g.Edges[i-1].To != e.To {
			stride = entries
		}
		stride /= states
		for entry := range entries {
			table[entry/stride%states*entries+entry] = 0
		}
	}
	return values
}

// ownEdgeMarginals takes those of the model's edges from those of a graph from [reduce].
func (m *Model) ownEdgeMarginals(joint []float32) []float32 {
	if !m.IsPotts() {
		return joint[:m.tableOffset(len(m.Edges))]
	}
	differ := make([]float32, len(m.Edges))
	for i, e := range m.Edges {
		cols := m.States(int(e.To))
		for at, probability := range joint[m.tableOffset(i):m.tableOffset(i+1)] {
			if at/cols != at%cols {
				differ[i] += probability
			}
		}
	}
	return differ
}
