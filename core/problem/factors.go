package problem

import (
	"fmt"
	"slices"
	"sync"

	"github.com/potts/potts/sdk/energy"
)

// A Factor gives a cost to each choice of states for its nodes. The last node's
// state varies fastest. A factor over no node has one cost, a constant.
type Factor struct {
	Nodes []int
	Costs []float64
}

// FromFactors returns the problem whose nodes have some numbers of states, and whose energy is the
// sum of the factors. They are copied when it is first solved, and must not change until then.
func FromFactors(states []int, factors []Factor) (*Problem, error) {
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
	if max(p.size.unaryCosts, p.size.pairCosts+p.size.setCosts) > MaxCosts {
		return nil, fmt.Errorf("the nodes or the factors have more than %d costs in all, which is the limit", MaxCosts)
	}
	return p, nil
}

// A structure is a general graph without its costs.
type structure struct {
	states []int32   // of each node
	scopes [][]int32 // the nodes of each factor
}

func (s *structure) add(f Factor) error {
	scope := make([]int32, len(f.Nodes))
	for i, node := range f.Nodes {
		if node < 0 || node >= len(s.states) {
			return fmt.Errorf("it is over node %d, but the nodes are 0 to %d", node, len(s.states)-1)
		}
		scope[i] = int32(node)
	}
	if s.tableLength(scope) > MaxCosts {
		return fmt.Errorf("its nodes' states make more than %d costs, which is the limit", MaxCosts)
	}
	if len(f.Costs) != s.tableLength(scope) {
		return fmt.Errorf("it has %d costs, but its nodes' states make %d", len(f.Costs), s.tableLength(scope))
	}
	if at := slices.IndexFunc(f.Costs, func(cost float64) bool { return !isCost(cost) }); at >= 0 {
		return fmt.Errorf("cost %d is %v; %s", at, f.Costs[at], costRule)
	}
	s.scopes = append(s.scopes, scope)
	return nil
}

// tableLength is the number of a factor's costs, or just more than [MaxCosts] if they are too many.
func (s *structure) tableLength(scope []int32) int {
	length := 1
	for _, node := range scope {
		length = min(length*int(s.states[node]), MaxCosts+1)
	}
	return length
}

// members writes the nodes that a factor's cost depends on, ascending. A scope may name a node twice, or one with a single state.
func (s *structure) members(into, scope []int32) []int32 {
	into = slices.DeleteFunc(append(into[:0], scope...), func(node int32) bool { return s.states[node] == 1 })
	slices.Sort(into)
	return slices.Compact(into)
}

// A tableReader fills in a factor's costs. It is called once for each factor, in order.
type tableReader func(factor int, table []float64) error

func (s *structure) problem(read tableReader) *Problem {
	return &Problem{
		shape: []int{len(s.states)}, states: func(node int) int { return int(s.states[node]) }, size: s.size(), pairForm: energy.EdgeTables,
		load: sync.OnceValues(func() (*model, error) { return s.assemble(read) }),
	}
}

// size is that of the worst case, in which no two factors are over the same nodes.
func (s *structure) size() size {
	z := size{nodes: len(s.states), labels: int(slices.Max(s.states))}
	for _, states := range s.states {
		z.unaryCosts += int(states)
	}
	var members []int32
	longest, named := 0, 0
	for _, scope := range s.scopes {
		members, longest, named = s.members(members, scope), max(longest, s.tableLength(scope)), named+len(scope)
		switch length := s.tableLength(members); {
		case len(members) == 2:
			z.edges, z.pairCosts = z.edges+1, z.pairCosts+length
		case len(members) > 2:
			z.setCosts, z.largestSet, z.setMembers = z.setCosts+length, max(z.largestSet, length), z.setMembers+len(members)
			for _, node := range members {
				z.tieCosts += length * int(s.states[node])
			}
		}
	}
	// What the structure and assemble hold, with the room that their slices and their map leave behind as they grow.
	const perCost, perNode, perFactor, perNamed, perEdge = 8, 16, 72, 16, 72
	z.readingBytes = perCost*(z.unaryCosts+z.pairCosts+z.setCosts+longest) + perNode*z.nodes + perFactor*len(s.scopes) + perNamed*named + perEdge*z.edges
	return z
}
