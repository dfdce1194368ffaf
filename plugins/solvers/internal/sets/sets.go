// Package sets reduces terms over sets of nodes to a node table.
//
// Each set has a choice to make: which labels it allows (labels.go), or which class
// its nodes should agree on (potts.go). Once it has chosen, its cost is a constant
// plus a cost for each label of each node, and never less than its true cost. A set
// chooses what is cheapest when its nodes then take their best labels. So all of them
// move at once, which no update of single nodes could bring about.
package sets

import (
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk/energy"
)

func reducible(t energy.Term) bool { return t.Form == energy.SetLabels || t.Form == energy.SetPotts }

// Any reports whether a problem has a term that [Reduce] would replace.
func Any(p *energy.Problem) bool { return slices.ContainsFunc(p.Terms, reducible) }

// Without returns a problem less the terms that [Reduce] would replace.
func Without(p *energy.Problem) *energy.Problem {
	rest := *p
	rest.Terms = slices.DeleteFunc(slices.Clone(p.Terms), reducible)
	return &rest
}

// A Reduction is a problem whose sets have chosen.
type Reduction struct {
	// Problem has the given terms in their order, but for those over sets and the
	// node tables. A single node table comes last, and stands for all of those.
	*energy.Problem
	// Constant is what the choices cost apart from that table.
	Constant float64

	given    *energy.Problem
	costs    []float32 // the node table
	borrowed bool      // it is still a term's own, and must be copied before a change
	pending  ban       // which it does not have yet
	best     []int32   // each node's cheapest label, with that ban; nil if not known
	arena    *pages.Arena
	threads  int
	agreed   [][]int32 // for each SetPotts term, the class that each set chose, or noClass
}

// Reduce lets each set choose in turn, from the node tables and the choices before
// its own. If sets do not overlap and nothing lies on the edges, the result has the
// problem's optimum. It is valid until the arena is released.
func Reduce(threads int, arena *pages.Arena, p *energy.Problem) (*Reduction, error) {
	r, err := choose(threads, arena, p)
	if err != nil {
		return nil, err
	}
	r.enforce()
	r.Terms = slices.DeleteFunc(r.Terms, func(t energy.Term) bool { return t.Form == energy.NodeTable })
	r.Terms = append(r.Terms, energy.Term{Form: energy.NodeTable, Values: r.costs})
	return r, nil
}

// Cheapest returns each node's best label in the node table that [Reduce] would leave.
func Cheapest(threads int, arena *pages.Arena, p *energy.Problem) ([]int32, error) {
	r, err := choose(threads, arena, p)
	if err != nil {
		return nil, err
	}
	r.findBest()
	return r.best, nil
}

func (r *Reduction) findBest() {
	if r.best == nil {
		r.best = pairwise.Cheapest(r.threads, r.Graph, r.costs)
	}
}

func choose(threads int, arena *pages.Arena, p *energy.Problem) (*Reduction, error) {
	if err := check(p); err != nil {
		return nil, err
	}
	// The solver of the reduced problem checks the other terms.
	nodeTables := slices.DeleteFunc(slices.Clone(p.Terms), func(t energy.Term) bool { return t.Form != energy.NodeTable })
	m, err := pairwise.New(&energy.Problem{Graph: &energy.Graph{Nodes: p.Nodes, Classes: p.Classes}, Terms: nodeTables})
	if err != nil {
		return nil, err
	}
	if err := m.CheckNodes(); err != nil {
		return nil, err
	}
	r := &Reduction{Problem: Without(p), given: p, costs: m.Unary, borrowed: true, arena: arena, threads: threads, agreed: make([][]int32, len(p.Terms))}
	// Label sets go first, so that no segment agrees on a label that is then taken away.
	for _, t := range p.Terms {
		if t.Form == energy.SetLabels && Charges(t) {
			r.findBest()
			r.chooseLabels(t)
		}
	}
	for i, t := range p.Terms {
		if t.Form == energy.SetPotts {
			r.agreed[i] = r.chooseClasses(t)
		}
	}
	return r, nil
}

// Charges reports whether a term has any cost but zero.
func Charges(t energy.Term) bool {
	return lanes.LargestMagnitude(t.Values) != 0 || t.Form == energy.SetLabels && lanes.LargestMagnitude(t.Matrix) != 0
}

// check refuses costs that are not numbers, and rewards: a set could claim one that its nodes do not earn.
func check(p *energy.Problem) error {
	for i, t := range p.Terms {
		if !reducible(t) {
			continue
		}
		if p.First != nil {
			return fmt.Errorf("term %d (%v) needs the same labels at every node", i+1, t.Form)
		}
		for at, cost := range slices.Concat(t.Values, t.Matrix) {
			switch isSlope := at%(p.Classes+2) == p.Classes; {
			case !(cost >= -math.MaxFloat32):
				return fmt.Errorf("term %d (%v) has %v: a cost must be a number or +Inf", i+1, t.Form, cost)
			case cost < 0 && (t.Form == energy.SetLabels || isSlope):
				return fmt.Errorf("term %d (%v) has %v: the costs of labels and of their pairs, and slopes, must not be negative", i+1, t.Form, cost)
			}
		}
	}
	return nil
}

// own makes the node table safe to change.
func (r *Reduction) own() {
	if r.borrowed {
		costs := pages.Take[float32](r.arena, len(r.costs))
		copy(costs, r.costs)
		r.costs, r.borrowed = costs, false
	}
}

func (r *Reduction) row(node int32) []float32 { return r.costs[int(node)*r.Classes:][:r.Classes] }

// Gradients returns room for the gradient of each term of the reduced problem. All
// but the last, which is the node table's, are those of the given problem in into.
func (r *Reduction) Gradients(into []energy.Term) (reduced []energy.Term) {
	for i, t := range r.given.Terms {
		if !reducible(t) && t.Form != energy.NodeTable {
			reduced = append(reduced, into[i])
		}
	}
	return append(reduced, energy.Term{Form: energy.NodeTable, Values: make([]float32, len(r.costs))})
}

// Backward passes the gradient for the reduced node table on to the given problem's
// node tables and slopes. A small change to any other cost changes no choice.
func (r *Reduction) Backward(forTable []float32, into []energy.Term) {
	for i, t := range r.given.Terms {
		if t.Form == energy.NodeTable {
			copy(into[i].Values, forTable)
		}
		for set, class := range r.agreed[i] {
			if class != noClass && into[i].Values != nil {
				into[i].Values[set*(r.Classes+2)+r.Classes] = r.slopeGradient(t.Sets, set, class, forTable)
			}
		}
	}
}
