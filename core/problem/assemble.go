package problem

import (
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// assemble sums the factors into one table for each node and each joined pair. Each larger factor is a table over a set.
func (s *structure) assemble(read tableReader) (*model, error) {
	m, edgeOf := s.layOut()
	edgeStarts, setStarts := m.EdgeOffsets(), []int{0}
	for set := range m.sets.Count() {
		setStarts = append(setStarts, setStarts[set]+s.tableLength(m.sets.Members(set)))
	}
	unary, pair, sets := make([]float64, m.Offset(m.Nodes)), make([]float64, edgeStarts[len(m.Edges)]), make([]float64, setStarts[m.sets.Count()])
	var constant [1]float64
	var members []int32
	var table []float64
	set := 0
	for factor, scope := range s.scopes {
		table = slices.Grow(table[:0], s.tableLength(scope))[:s.tableLength(scope)]
		if err := read(factor, table); err != nil {
			return nil, err
		}
		members = s.members(members, scope)
		var sum []float64
		switch len(members) {
		case 0:
			sum = constant[:]
		case 1:
			sum = unary[m.Offset(int(members[0])):]
		case 2:
			sum = pair[edgeStarts[edgeOf[energy.Edge{From: members[0], To: members[1]}]]:]
		default:
			sum = sets[setStarts[set]:]
			set++
		}
		s.addTable(sum, members, table, scope)
	}
	m.constant = constant[0]
	m.unary = lowerTables(unary, m.Nodes, m.Offset)
	m.pair = lowerTables(pair, len(m.Edges), func(edge int) int { return edgeStarts[edge] })
	m.set = lowerTables(sets, m.sets.Count(), func(set int) int { return setStarts[set] })
	return m, nil
}

// addTable adds a factor's table to one over its [structure.members]. It leaves out the entries that give one node two states.
func (s *structure) addTable(sum []float64, members []int32, table []float64, scope []int32) {
	if len(members) == 0 {
		sum[0] += table[0]
		return
	}
	first, stride, step := members[0], 0, 1 // stride leads through the factor's table from one state of first to the next
	for _, node := range slices.Backward(scope) {
		if node == first {
			stride += step
		}
		step *= int(s.states[node])
	}
	rest := s.tableLength(members[1:])
	for state := range int(s.states[first]) {
		if len(members) == 1 {
			sum[state] += table[state*stride]
		} else {
			s.addTable(sum[state*rest:], members[1:], table[state*stride:], scope)
		}
	}
}

// layOut gives a model its graph, with an edge for each joined pair, and its sets. edgeOf gives each edge's number.
func (s *structure) layOut() (m *model, edgeOf map[energy.Edge]int32) {
	g := &energy.Graph{Nodes: len(s.states), Classes: int(slices.Max(s.states))}
	if int(slices.Min(s.states)) < g.Classes {
		g.First = make([]int32, g.Nodes+1)
		for node, states := range s.states {
			g.First[node+1] = g.First[node] + states
		}
	}
	m, edgeOf = &model{Graph: g}, map[energy.Edge]int32{}
	var members []int32
	for _, scope := range s.scopes {
		members = s.members(members, scope)
		if len(members) > 2 {
			m.sets.Add(members...)
		}
		if len(members) != 2 {
			continue
		}
		edge := energy.Edge{From: members[0], To: members[1]}
		if _, known := edgeOf[edge]; !known {
			edgeOf[edge], g.Edges = int32(len(g.Edges)), append(g.Edges, edge)
		}
	}
	return m, edgeOf
}

// lowerTables takes each table's least cost from it, as [tables] does where all have one length.
func lowerTables(values []float64, count int, start func(table int) int) costs {
	lowered := costs{count: len(values), parts: slices.Values([]part{{run: tables[float64]{values: values}}})}
	for i := range count {
		table := values[start(i):start(i+1)]
		least := leastOf(table)
		for j := range table {
			table[j] -= least
		}
		lowered.constant += least
	}
	return lowered
}
