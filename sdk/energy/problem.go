package energy

import (
	"fmt"
	"slices"
)

// A Problem is what a solver is given. Its slices are shared: do not write to them.
type Problem struct {
	*Graph
	Terms []Term
	Start []int32 // a state for each node to start from; nil if the pipeline names none
	Want  Want
}

// Want says which marginals the caller needs, beside the labels.
type Want int32

// Each Want includes those before it.
const (
	WantLabels Want = iota
	WantNodeMarginals
	WantEdgeMarginals
)

// Potts reports whether every term on the edges is a weight times the Potts matrix.
func (p *Problem) Potts() bool {
	for _, t := range p.Terms {
		if t.Form == EdgeTables || t.Form == EdgeWeights && t.Matrix != nil {
			return false
		}
	}
	return true
}

// CheckForms refuses a problem that has a term of any other form than those given.
func (p *Problem) CheckForms(forms ...Form) error {
	for i, t := range p.Terms {
		if !slices.Contains(forms, t.Form) {
			return fmt.Errorf("it cannot take term %d, which is %v", i+1, t.Form)
		}
	}
	return nil
}

// Energy is the energy of a state for each node. It leaves out Kernel terms,
// whose energy only a solver's filter can afford. It panics on an unknown form.
func (p *Problem) Energy(states []int32) float64 {
	var sum float64
	for _, t := range p.Terms {
		switch t.Form {
		case NodeTable:
			for node, state := range states {
				sum += float64(t.Values[p.Offset(node)+int(state)])
			}
		case EdgeWeights:
			sum = t.addWeights(sum, p.Graph, states)
		case EdgeTables:
			offset := 0
			for _, e := range p.Edges {
				cols := p.States(int(e.To))
				sum += float64(t.Values[offset+int(states[e.From])*cols+int(states[e.To])])
				offset += p.States(int(e.From)) * cols
			}
		case SetLabels, SetPotts, SetTables:
			sum += t.setEnergy(p.Graph, states)
		case Kernel:
		default:
			panic(fmt.Sprintf("the energy of %v is not known", t.Form))
		}
	}
	return sum
}

// addWeights adds to sum what an EdgeWeights term charges.
func (t *Term) addWeights(sum float64, g *Graph, states []int32) float64 {
	if t.Matrix != nil {
		for i, e := range g.Edges {
			sum += float64(t.PairCost(i, g.Classes, states[e.From], states[e.To]))
		}
		return sum
	}
	for i, e := range g.Edges {
		if states[e.From] != states[e.To] {
			sum += float64(t.Values[i])
		}
	}
	return sum
}

// A Solution is a solver's answer.
type Solution struct {
	States []int32 // one for each node
	Energy float64 // of States

	// Bound is a lower bound on every labelling's energy, and LogZ is the log of
	// the sum of exp(−energy) or an estimate of it. Each is nil if not known.
	Bound, LogZ *float64

	// Marginals is laid out like a node table.
	Marginals []float32
	// EdgeMarginals is laid out like edge tables, unless [Problem.Potts] holds:
	// then it is the probability, for each edge, that its nodes' labels differ.
	EdgeMarginals []float32

	// Persistent is 1 for each node whose state is known to be that of a best labelling. It may be nil.
	Persistent []uint8

	Iterations int
	Converged  bool // false if the solver stopped at its limit of iterations
}
