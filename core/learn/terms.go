package learn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

// isInfinite also holds for NaN, which a softmax gives if every state is forbidden.
func isInfinite(cost float32) bool { return !(cost <= math.MaxFloat32) }

// checkForms refuses any term but those on nodes and edges, and those of the further forms.
func checkForms(b *Minibatch, further ...energy.Form) error {
	forms := append([]energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables}, further...)
	for _, p := range b.Problems {
		if slices.ContainsFunc(p.Terms, func(t energy.Term) bool { return t.Form == energy.Kernel }) {
			return errors.New("it cannot learn a Gaussian-kernel term; use likelihood with the solver meanfield, or learner: {use: search}")
		}
		if err := p.CheckForms(forms...); err != nil {
			return fmt.Errorf("%w; tune that term with learner: {use: search}", err)
		}
	}
	return nil
}

// withNodeCosts returns a copy of a problem with one more node table.
func withNodeCosts(p energy.Problem, costs []float32) energy.Problem {
	p.Terms = append(slices.Clip(p.Terms), energy.Term{Form: energy.NodeTable, Values: costs})
	return p
}

// clampedToTruth returns a copy of a problem in which labelled nodes can only be true.
func clampedToTruth(p energy.Problem) energy.Problem {
	costs := make([]float32, p.Length(energy.NodeTable))
	p.Start = slices.Clone(p.Start)
	for node, truth := range p.Truth {
		if truth == energy.Unknown {
			continue
		}
		row := costs[p.Offset(node):p.Offset(node+1)]
		for state := range row {
			row[state] = float32(math.Inf(1))
		}
		row[truth] = 0
		if p.Start != nil {
			p.Start[node] = truth
		}
	}
	return withNodeCosts(p, costs)
}

// solveFreeAndClamped solves each problem freely, and with its labelled nodes clamped to the
// truth. If all are labelled, the second needs no solver and has no marginals.
func solveFreeAndClamped(b *Minibatch, given []energy.Problem, want energy.Want) (free, clamped []energy.Solution, err error) {
	problems := slices.Clone(given)
	for _, p := range given {
		if slices.Contains(p.Truth, energy.Unknown) {
			problems = append(problems, clampedToTruth(p))
		}
	}
	for i := range problems {
		problems[i].Want = want
	}
	solutions, err := b.Solve(problems)
	if err != nil {
		return nil, nil, err
	}
	free, completed := solutions[:len(given)], solutions[len(given):]
	for _, p := range given {
		if slices.Contains(p.Truth, energy.Unknown) {
			clamped, completed = append(clamped, completed[0]), completed[1:]
		} else {
			clamped = append(clamped, energy.Solution{States: p.Truth, LogZ: new(-p.Energy(p.Truth))})
		}
	}
	return free, clamped, nil
}

// addLabelling adds scale times the gradient of a labelling's energy.
func addLabelling(grads []energy.Term, p *energy.Problem, states []int32, scale float32) {
	for t := range grads {
		switch grad, term := &grads[t], &p.Terms[t]; {
		case grad.Values == nil:
		case term.Form == energy.NodeTable:
			for node, state := range states {
				grad.Values[p.Offset(node)+int(state)] += scale
			}
		case term.Form.OverSets():
			term.AddSetGradient(grad, p.Graph, states, scale)
		case term.Form == energy.EdgeTables:
			table := 0
			for _, e := range p.Edges {
				cols := p.States(int(e.To))
				grad.Values[table+int(states[e.From])*cols+int(states[e.To])] += scale
				table += p.States(int(e.From)) * cols
			}
		case term.Matrix != nil:
			for edge, e := range p.Edges {
				addMatrixEntry(grad, term, edge, int(states[e.From])*p.Classes+int(states[e.To]), scale)
			}
		default:
			for edge, e := range p.Edges {
				if states[e.From] != states[e.To] {
					grad.Values[edge] += scale
				}
			}
		}
	}
}

// addMarginals adds scale times the gradient of the energy's mean under a solution's marginals.
func addMarginals(grads []energy.Term, p *energy.Problem, s *energy.Solution, scale float32) {
	pairs := p.Classes * p.Classes
	for t := range grads {
		switch grad, term := &grads[t], &p.Terms[t]; {
		case grad.Values == nil:
		case term.Form == energy.NodeTable:
			kernel.Axpy(grad.Values, scale, s.Marginals)
		case term.Form == energy.EdgeTables || p.Potts():
			kernel.Axpy(grad.Values, scale, s.EdgeMarginals)
		case term.Matrix != nil:
			for edge := range p.Edges {
				for entry, probability := range s.EdgeMarginals[edge*pairs:][:pairs] {
					addMatrixEntry(grad, term, edge, entry, scale*probability)
				}
			}
		default:
			for edge := range p.Edges {
				differ := float32(1)
				for label := range p.Classes {
					differ -= s.EdgeMarginals[edge*pairs+label*p.Classes+label]
				}
				grad.Values[edge] += scale * differ
			}
		}
	}
}

// addMatrixEntry adds the gradient of scale times the cost that an edge-weights
// term gives one entry of its matrix on one edge.
func addMatrixEntry(grad, term *energy.Term, edge, entry int, scale float32) {
	if scale == 0 || isInfinite(term.Matrix[entry]) || isInfinite(term.Values[edge]) {
		return
	}
	grad.Values[edge] += scale * term.Matrix[entry]
	if grad.Matrix != nil {
		grad.Matrix[entry] += scale * term.Values[edge]
	}
}
