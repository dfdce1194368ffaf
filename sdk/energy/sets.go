package energy

import (
	"fmt"
	"math"
)

// Sets are sets of nodes, which may overlap. No node is twice in one set.
type Sets struct {
	First []int32 // where each set starts in Nodes, and then the length of Nodes
	Nodes []int32
	// Weights says how much each entry of Nodes counts in [SetPotts]. Nil is 1 for all.
	Weights []float32
}

// Add appends a set.
func (s *Sets) Add(nodes ...int32) {
	if s.First == nil {
		s.First = []int32{0}
	}
	s.Nodes = append(s.Nodes, nodes...)
	s.First = append(s.First, int32(len(s.Nodes)))
}

// Count is the number of sets.
func (s *Sets) Count() int { return max(len(s.First)-1, 0) }

// Members returns the nodes of a set.
func (s *Sets) Members(set int) []int32 { return s.Nodes[s.First[set]:s.First[set+1]] }

// Length is the number of Values that a term of the given form has over the sets.
func (s *Sets) Length(g *Graph, form Form) (length int) {
	for set := range s.Count() {
		length += s.setLength(g, form, set)
	}
	return length
}

// setLength is one set's number of Values. A table that no memory could hold counts as MaxInt32.
func (s *Sets) setLength(g *Graph, form Form, set int) int {
	switch form {
	case SetLabels:
		return g.Classes
	case SetPotts:
		return g.Classes + 2
	case SetTables:
		entries := 1
		for _, node := range s.Members(set) {
			entries = min(entries*g.States(int(node)), math.MaxInt32)
		}
		return entries
	default:
		panic(fmt.Sprintf("%v is no form over sets", form))
	}
}

// A charge says that a labelling pays one of a term's numbers so many times.
// The term's energy is the sum of its charges, so they are its gradient too.
type charge struct {
	inMatrix bool // otherwise the index is in Values
	index    int
	times    float64
}

// eachCharge visits what a term over sets charges for a state at each node.
func (t *Term) eachCharge(g *Graph, states []int32, visit func(charge)) {
	weights, first := make([]float64, g.Classes), 0
	for set := range t.Sets.Count() {
		switch t.Form {
		case SetLabels:
			t.chargeLabels(set, first, states, weights, visit)
		case SetPotts:
			t.chargePotts(set, first, states, weights, visit)
		default:
			entry := 0
			for _, node := range t.Sets.Members(set) {
				entry = entry*g.States(int(node)) + int(states[node])
			}
			visit(charge{index: first + entry, times: 1})
		}
		first += t.Sets.setLength(g, t.Form, set)
	}
}

// chargeLabels is for the set whose values start at first. counts is scratch space, with an entry for each class.
func (t *Term) chargeLabels(set, first int, states []int32, counts []float64, visit func(charge)) {
	clear(counts)
	for _, node := range t.Sets.Members(set) {
		counts[states[node]]++
	}
	for b, count := range counts {
		if count == 0 {
			continue
		}
		visit(charge{index: first + b, times: 1})
		for a := 0; a < b && t.Matrix != nil; a++ {
			if counts[a] > 0 {
				visit(charge{inMatrix: true, index: a*len(counts) + b, times: 1})
			}
		}
	}
}

// chargePotts is like chargeLabels. Of the pieces whose least is the set's cost, it charges the first.
func (t *Term) chargePotts(set, first int, states []int32, weights []float64, visit func(charge)) {
	clear(weights)
	var total float64
	for i := t.Sets.First[set]; i < t.Sets.First[set+1]; i++ {
		weight := 1.0
		if t.Sets.Weights != nil {
			weight = float64(t.Sets.Weights[i])
		}
		weights[states[t.Sets.Nodes[i]]] += weight
		total += weight
	}
	slope, limit := first+len(weights), first+len(weights)+1
	best, least, dissent := limit, float64(t.Values[limit]), 0.0
	for class, weight := range weights {
		cost, others := float64(t.Values[first+class]), total-weight
		if others > 0 { // an infinite slope costs nothing where all agree
			cost += others * float64(t.Values[slope])
		}
		if cost < least {
			best, least, dissent = first+class, cost, others
		}
	}
	visit(charge{index: best, times: 1})
	if dissent > 0 {
		visit(charge{index: slope, times: dissent})
	}
}

func (t *Term) array(c charge) []float32 {
	if c.inMatrix {
		return t.Matrix
	}
	return t.Values
}

func (t *Term) setEnergy(g *Graph, states []int32) (sum float64) {
	t.eachCharge(g, states, func(c charge) { sum += c.times * float64(t.array(c)[c.index]) })
	return sum
}

// AddSetGradient adds to grad, times scale, the gradient of a labelling's energy
// for the Values and Matrix of a term over sets. grad's Matrix may be nil.
func (t *Term) AddSetGradient(grad *Term, g *Graph, states []int32, scale float32) {
	t.eachCharge(g, states, func(c charge) {
		if into := grad.array(c); into != nil {
			into[c.index] += scale * float32(c.times)
		}
	})
}
