package auto

import (
	"cmp"
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/message"
	"github.com/potts/potts/sdk/energy"
)

// A shortlist has, for each node, the states that a best labelling may give it, the most promising first.
type shortlist struct {
	graph *energy.Graph
	message.Relaxation
	states  []int32 // laid out like a node table
	lengths []int32
	open    []int32 // the nodes that have more than one
}

func newShortlist(g *energy.Graph, r message.Relaxation) *shortlist {
	s := &shortlist{graph: g, Relaxation: r, states: make([]int32, len(r.Excess)), lengths: make([]int32, g.Nodes)}
	for node := range int32(g.Nodes) {
		s.lengths[node] = int32(g.States(int(node)))
		states := s.of(node)
		for i := range states {
			states[i] = int32(i)
		}
		slices.SortStableFunc(states, func(a, b int32) int { return cmp.Compare(s.excess(node, a), s.excess(node, b)) })
	}
	return s
}

func (s *shortlist) of(node int32) []int32 {
	return s.states[s.graph.Offset(int(node)):][:s.lengths[node]]
}

func (s *shortlist) excess(node, state int32) float64 {
	return float64(s.Excess[s.graph.Offset(int(node))+int(state)])
}

// prune drops the states that would cost more than a known labelling does.
func (s *shortlist) prune(ceiling float64) {
	s.open = s.open[:0]
	for node := range int32(len(s.lengths)) {
		for states := s.of(node); len(states) > 1; states = s.of(node) {
			if !(s.Floor+s.excess(node, states[len(states)-1]) > ceiling) {
				s.open = append(s.open, node)
				break
			}
			s.lengths[node]--
		}
	}
}

// all offers the whole of each node's list.
func (s *shortlist) all(choices []int32, node int32) []int32 {
	present := choices[len(choices)-1]
	for _, state := range s.of(node) {
		if state != present {
			choices = append(choices, state)
		}
	}
	return choices
}
