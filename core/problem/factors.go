package problem

import (
	"fmt"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/energy"
)

// A Factor gives a cost to each state of one node, or to each pair of states of two.
// Those of the second node vary faster. A factor over no node has one cost, a constant.
type Factor struct {
	Nodes []int
	Costs []float64
}

// Graph returns the problem whose nodes have some numbers of states, and whose energy, in nats, is the
// sum of the factors. They are copied when it is first solved, and must not change until then.
func Graph(states []int, factors []Factor) (*Problem, error) {
	if len(states) < 1 || len(states) > MaxNodes {
		return nil, fmt.Errorf("there are %d nodes; give from 1 to %d", len(states), MaxNodes)
	}
	s := &structure{states: make([]int32, len(states))}
	for node, count := range states {
		if count < 1 || count > MaxStates {
			return nil, fmt.Errorf("node %d has %d states; give from 1 to %d", node, count, MaxStates)
		}
		s.states[node] = int32(count)
	}
	for i, f := range factors {
		if err := s.add(f); err != nil {
			return nil, fmt.Errorf("factor %d: %w", i, err)
		}
	}
	p := s.problem(func(factor int, table []float64) error {
		copy(table, factors[factor].Costs)
		return nil
	})
	if max(p.size.unaryCosts, p.size.pairCosts) > MaxCosts {
		return nil, fmt.Errorf("the nodes or the edges have more than %d costs in all, which is the limit", MaxCosts)
	}
	return p, nil
}

// A scope is a factor's nodes.
type scope [2]int32

// absent fills the scope of a factor over fewer than two nodes, from the end.
const absent = -1

func (s scope) isEdge() bool      { return s[1] != absent && s[0] != s[1] }
func (s scope) edge() energy.Edge { return energy.Edge{From: min(s[0], s[1]), To: max(s[0], s[1])} }

// A structure is a general graph without its costs.
type structure struct {
	states []int32 // of each node
	scopes []scope // of each factor
}

func (s *structure) add(f Factor) error {
	nodes := scope{absent, absent}
	if len(f.Nodes) > len(nodes) {
		return fmt.Errorf("it is over %d nodes, and potts solves only factors over one or two", len(f.Nodes))
	}
	for i, node := range f.Nodes {
		if node < 0 || node >= len(s.states) {
			return fmt.Errorf("it is over node %d, but the nodes are 0 to %d", node, len(s.states)-1)
		}
		nodes[i] = int32(node)
	}
	if len(f.Costs) != s.tableLength(nodes) {
		return fmt.Errorf("it has %d costs, but its nodes' states make %d", len(f.Costs), s.tableLength(nodes))
	}
	if at := slices.IndexFunc(f.Costs, func(cost float64) bool { return !isCost(cost) }); at >= 0 {
		return fmt.Errorf("cost %d is %v; %s", at, f.Costs[at], costRule)
	}
	s.scopes = append(s.scopes, nodes)
	return nil
}

func (s *structure) statesOf(node int32) int {
	if node == absent {
		return 1
	}
	return int(s.states[node])
}

func (s *structure) tableLength(nodes scope) int { return s.statesOf(nodes[0]) * s.statesOf(nodes[1]) }

// A tableReader fills in a factor's costs. It is called once for each factor, in order.
type tableReader func(factor int, table []float64) error

func (s *structure) problem(read tableReader) *Problem {
	z := size{nodes: len(s.states), labels: int(slices.Max(s.states))}
	for _, states := range s.states {
		z.unaryCosts += int(states)
	}
	for _, nodes := range s.scopes {
		if nodes.isEdge() { // at worst, no other factor is over the same two
			z.edges, z.pairCosts = z.edges+1, z.pairCosts+s.tableLength(nodes)
		}
	}
	// What assemble holds, with the room that its slices and its map leave behind as they grow.
	const perCost, perNode, perFactor, perEdge = 8, 16, 24, 72
	z.readingBytes = perCost*(z.unaryCosts+z.pairCosts+z.labels*z.labels) + perNode*z.nodes + perFactor*len(s.scopes) + perEdge*z.edges
	return &Problem{
		shape: []int{z.nodes}, size: z, pairForm: energy.EdgeTables, perNat: 1,
		load: sync.OnceValues(func() (*model, error) { return s.assemble(read) }),
	}
}

// assemble sums the factors into one table for each node and each joined pair.
func (s *structure) assemble(read tableReader) (*model, error) {
	g, edgeOf := s.graph()
	m, offsets := &model{Graph: g}, g.EdgeOffsets()
	unary, pair := make([]float64, g.Offset(g.Nodes)), make([]float64, offsets[len(g.Edges)])
	var table []float64
	for factor, nodes := range s.scopes {
		rows, cols := s.statesOf(nodes[0]), s.statesOf(nodes[1])
		table = slices.Grow(table[:0], rows*cols)[:rows*cols]
		if err := read(factor, table); err != nil {
			return nil, err
		}
		var edgeTable []float64
		if nodes.isEdge() {
			edgeTable = pair[offsets[edgeOf[nodes.edge()]]:]
		}
		for i, cost := range table {
			switch row, col := i/cols, i%cols; {
			case nodes[0] == absent:
				m.constant += cost
			case nodes[1] == absent || nodes[0] == nodes[1] && row == col:
				unary[g.Offset(int(nodes[0]))+row] += cost
			case nodes[0] < nodes[1]:
				edgeTable[i] += cost
			case nodes[0] > nodes[1]:
				edgeTable[col*rows+row] += cost
			}
		}
	}
	m.unary = lowerTables(unary, g.Nodes, g.Offset)
	m.pair = lowerTables(pair, len(g.Edges), func(edge int) int { return offsets[edge] })
	return m, nil
}

// graph has an edge for each joined pair, and edgeOf gives each edge's number.
func (s *structure) graph() (g *energy.Graph, edgeOf map[energy.Edge]int32) {
	g = &energy.Graph{Nodes: len(s.states), Classes: int(slices.Max(s.states))}
	if int(slices.Min(s.states)) < g.Classes {
		g.First = make([]int32, g.Nodes+1)
		for node, states := range s.states {
			g.First[node+1] = g.First[node] + states
		}
	}
	edgeOf = map[energy.Edge]int32{}
	for _, nodes := range s.scopes {
		if _, known := edgeOf[nodes.edge()]; nodes.isEdge() && !known {
			edgeOf[nodes.edge()], g.Edges = int32(len(g.Edges)), append(g.Edges, nodes.edge())
		}
	}
	return g, edgeOf
}

func lowerTables(values []float64, tables int, start func(table int) int) costs {
	whole := part{values: values}
	for i := range tables {
		table := values[start(i):start(i+1)]
		whole.offset += lower(table, table)
	}
	return costs{len(values), slices.Values([]part{whole})}
}
