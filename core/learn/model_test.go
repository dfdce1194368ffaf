package learn

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/potts/potts/sdk/energy"
)

// eachLabelling visits every way to give the nodes states.
func eachLabelling(g *energy.Graph, visit func(states []int32)) {
	states := make([]int32, g.Nodes)
	for node := 0; node < g.Nodes; {
		visit(states)
		for node = 0; node < g.Nodes; node++ {
			states[node] = (states[node] + 1) % int32(g.States(node))
			if states[node] > 0 {
				break
			}
		}
	}
}

func bruteForce(problems []energy.Problem) ([]energy.Solution, error) {
	solutions := make([]energy.Solution, len(problems))
	for i := range problems {
		p, s := &problems[i], &solutions[i]
		var z float64
		s.Energy = math.Inf(1)
		eachLabelling(p.Graph, func(states []int32) {
			e := p.Energy(states)
			z += math.Exp(-e)
			if e < s.Energy || s.States == nil {
				s.States, s.Energy = slices.Clone(states), e
			}
		})
		s.LogZ = new(math.Log(z))
		if p.Want != energy.WantLabels {
			setMarginals(s, p, z)
		}
	}
	return solutions, nil
}

func setMarginals(s *energy.Solution, p *energy.Problem, z float64) {
	tables := p.EdgeOffsets()
	s.Marginals, s.EdgeMarginals = make([]float32, p.Length(energy.NodeTable)), make([]float32, p.Length(energy.EdgeTables))
	if p.Potts() {
		s.EdgeMarginals = s.EdgeMarginals[:len(p.Edges)]
	}
	eachLabelling(p.Graph, func(states []int32) {
		probability := float32(math.Exp(-p.Energy(states)) / z)
		for node, state := range states {
			s.Marginals[p.Offset(node)+int(state)] += probability
		}
		for edge, e := range p.Edges {
			if from, to := int(states[e.From]), int(states[e.To]); !p.Potts() {
				s.EdgeMarginals[tables[edge]+from*p.States(int(e.To))+to] += probability
			} else if from != to {
				s.EdgeMarginals[edge] += probability
			}
		}
	})
}

func batchOf(problems ...energy.Problem) *Minibatch {
	b := &Minibatch{Problems: problems, Solve: bruteForce, Losses: make([]float64, len(problems))}
	for _, p := range problems {
		var grads []energy.Term
		for _, term := range p.Terms {
			grad := energy.Term{Form: term.Form, Values: make([]float32, len(term.Values)), Matrix: slices.Clone(term.Matrix)}
			clear(grad.Matrix)
			grads = append(grads, grad)
		}
		b.Gradients = append(b.Gradients, grads)
	}
	return b
}

// chains is a Model of short two-label chains, in which parameter i multiplies term i.
type chains struct {
	parameters []Parameter
	examples   []energy.Problem
	confusions int // calls of Confusion
	notes      string
	curves     map[string][]float64
	solve      func([]energy.Problem) ([]energy.Solution, error)
}

// newChains draws each truth from the model with the given weights for its terms:
// some evidence, a constant smoothing, and more evidence.
func newChains(count int, truth ...float64) *chains {
	const nodes = 5
	random := rand.New(rand.NewPCG(7, 8))
	m := &chains{solve: bruteForce, curves: map[string][]float64{}, parameters: []Parameter{
		{Name: "first", Start: 1, High: math.Inf(1)}, {Name: "smooth", High: math.Inf(1)}, {Name: "second", Start: 1, High: math.Inf(1)},
	}}
	for example := range count {
		g := &energy.Graph{Nodes: nodes, Classes: 2, Edges: energy.GridEdges(nil, nodes, 1, 4), Weights: slices.Repeat([]float32{1}, nodes)}
		m.examples = append(m.examples, energy.Problem{Graph: g, Terms: []energy.Term{
			{Form: energy.NodeTable, Values: noise(random, 2*nodes)},
			{Form: energy.EdgeWeights, Values: slices.Repeat([]float32{1}, nodes-1)},
			{Form: energy.NodeTable, Values: noise(random, 2*nodes)},
		}})
		p, total := m.problem(example, truth), 0.0
		eachLabelling(g, func(states []int32) {
			weight := math.Exp(-p.Energy(states))
			total += weight
			if random.Float64()*total <= weight {
				g.Truth = slices.Clone(states)
			}
		})
	}
	return m
}

func noise(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func (m *chains) problem(example int, values []float64) energy.Problem {
	p := m.examples[example]
	p.Terms = slices.Clone(p.Terms)
	for t := range p.Terms {
		p.Terms[t].Values = slices.Clone(p.Terms[t].Values)
		for i := range p.Terms[t].Values {
			p.Terms[t].Values[i] *= float32(values[t])
		}
	}
	return p
}

func (m *chains) Parameters() []Parameter { return m.parameters }
func (m *chains) Seed() uint64            { return 1 }
func (m *chains) Training() []int         { return slices.Repeat([]int{5}, len(m.examples)) }
func (m *chains) Validation() []int       { return m.Training() }
func (m *chains) Progress(int, int)       {}

func (m *chains) Record(curve string, value float64) {
	m.curves[curve] = append(m.curves[curve], value)
}

func (m *chains) Note(text string) { m.notes += text + " " }

func (m *chains) Gradients(_ context.Context, values []float64, examples []int, loss func(*Minibatch) error) iter.Seq2[[]Loss, error] {
	return func(yield func([]Loss, error) bool) {
		for _, example := range examples {
			b := batchOf(m.problem(example, values))
			b.Solve = m.solve
			err := loss(b)
			gradient := make([]float64, len(values))
			for t, grad := range b.Gradients[0] {
				for i, slope := range grad.Values {
					gradient[t] += float64(slope * m.examples[example].Terms[t].Values[i])
				}
			}
			if !yield([]Loss{{b.Losses[0], gradient}}, err) {
				return
			}
		}
	}
}

func (m *chains) Confusion(_ context.Context, values []float64, examples []int) (confusions [][]int64, err error) {
	m.confusions++
	for _, example := range examples {
		solutions, _ := bruteForce([]energy.Problem{m.problem(example, values)})
		confusion := make([]int64, 4)
		for node, truth := range m.examples[example].Truth {
			if truth != energy.Unknown {
				confusion[2*truth+solutions[0].States[node]]++
			}
		}
		confusions = append(confusions, confusion)
	}
	return confusions, nil
}
