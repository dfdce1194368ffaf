package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/sdk/energy"
)

// randomProblem has cycles and some unknown truth. By kind it has Potts terms,
// every form on label states, or edge tables on uneven states with a Loss.
func randomProblem(random *rand.Rand, kind int) energy.Problem {
	g := &energy.Graph{Nodes: 4, Classes: 3, Edges: []energy.Edge{{From: 0, To: 1}, {From: 2, To: 1}, {From: 0, To: 2}, {From: 2, To: 3}}}
	if kind == 2 {
		g.First, g.Loss = []int32{0, 2, 6, 7, 10}, noise(random, 10)
	}
	for node := range g.Nodes {
		g.Truth, g.Weights = append(g.Truth, int32(random.IntN(g.States(node)))), append(g.Weights, random.Float32())
		if random.IntN(5) == 0 {
			g.Truth[node] = energy.Unknown
		}
	}
	term := func(form energy.Form) energy.Term {
		return energy.Term{Form: form, Values: noise(random, g.Length(form))}
	}
	p := energy.Problem{Graph: g, Terms: []energy.Term{term(energy.NodeTable)}}
	if kind != 2 {
		p.Terms = append(p.Terms, term(energy.EdgeWeights))
	}
	if kind != 0 {
		p.Terms = append(p.Terms, term(energy.EdgeTables))
	}
	if kind == 1 {
		p.Terms = append(p.Terms, energy.Term{Form: energy.EdgeWeights, Values: noise(random, len(g.Edges)), Matrix: noise(random, 9)})
	}
	return p
}

func agrees(p *energy.Problem, states []int32) bool {
	return slices.EqualFunc(p.Truth, states, func(truth, state int32) bool { return truth == energy.Unknown || truth == state })
}

// The losses by their definitions, from nothing but Problem.Energy.

func definedLikelihood(p *energy.Problem) float64 {
	var all, agreeing float64
	eachLabelling(p.Graph, func(states []int32) {
		all += math.Exp(-p.Energy(states))
		if agrees(p, states) {
			agreeing += math.Exp(-p.Energy(states))
		}
	})
	return math.Log(all / agreeing)
}

func definedPerceptron(p *energy.Problem) float64 {
	best, bestAgreeing := math.Inf(1), math.Inf(1)
	eachLabelling(p.Graph, func(states []int32) {
		e := p.Energy(states)
		for node, state := range states {
			if p.Loss != nil {
				e -= 2 * float64(p.Loss[p.Offset(node)+int(state)])
			} else if p.Truth[node] != energy.Unknown && p.Truth[node] != state {
				e -= 2 * float64(p.Weights[node])
			}
		}
		best = min(best, e)
		if agrees(p, states) {
			bestAgreeing = min(bestAgreeing, e)
		}
	})
	return bestAgreeing - best
}

func definedPseudolikelihood(whole *energy.Problem) (loss float64) {
	p, tables := energy.Problem{Graph: whole.Graph}, whole.EdgeOffsets()
	for _, term := range whole.Terms {
		term.Values = slices.Clone(term.Values)
		for edge, e := range p.Edges {
			if cut := p.Truth[e.From] == energy.Unknown || p.Truth[e.To] == energy.Unknown; cut && term.Form == energy.EdgeWeights {
				term.Values[edge] = 0
			} else if cut && term.Form == energy.EdgeTables {
				clear(term.Values[tables[edge]:tables[edge+1]])
			}
		}
		p.Terms = append(p.Terms, term)
	}
	truth := make([]int32, p.Nodes)
	for node := range truth {
		truth[node] = max(p.Truth[node], 0)
	}
	for node := range truth {
		states, odds := slices.Clone(truth), 0.0
		for states[node] = 0; int(states[node]) < p.States(node); states[node]++ {
			odds += math.Exp(p.Energy(truth) - p.Energy(states))
		}
		if p.Truth[node] != energy.Unknown {
			loss += float64(p.Weights[node]) * math.Log(odds)
		}
	}
	return loss
}

var losses = map[string]struct {
	computed func(*Minibatch) error
	defined  func(*energy.Problem) float64
}{
	"pseudolikelihood": {pseudolikelihoodLoss, definedPseudolikelihood},
	"likelihood":       {likelihoodLoss, definedLikelihood},
	"perceptron":       {(&perceptron{Margin: 2}).loss, definedPerceptron},
}

func TestLossesAndGradientsMatchTheirDefinitions(t *testing.T) {
	for name, loss := range losses {
		random := rand.New(rand.NewPCG(1, 2))
		for trial := range 30 {
			b := batchOf(randomProblem(random, trial%3), randomProblem(random, trial%3))
			if err := loss.computed(b); err != nil {
				t.Fatal(err)
			}
			for i := range b.Problems {
				p := &b.Problems[i]
				if want := loss.defined(p); !(math.Abs(b.Losses[i]-want) < 1e-4) {
					t.Fatalf("%s, trial %d: loss %g, want %g", name, trial, b.Losses[i], want)
				}
				for j, term := range p.Terms {
					got := slices.Concat(b.Gradients[i][j].Values, b.Gradients[i][j].Matrix)
					f := func() float64 { return loss.defined(p) }
					for k, want := range slices.Concat(slopes(term.Values, f), slopes(term.Matrix, f)) {
						if !(math.Abs(float64(got[k])-want) < 5e-3) {
							t.Fatalf("%s, trial %d, term %d, entry %d: gradient %g, want %g", name, trial, j, k, got[k], want)
						}
					}
				}
			}
		}
	}
}

func slopes(values []float32, f func() float64) (gradient []float64) {
	const step = 1.0 / 4096
	for i, v := range values {
		values[i] = v + step
		above := f()
		values[i] = v - step
		gradient = append(gradient, (above-f())/(2*step))
		values[i] = v
	}
	return gradient
}

func TestInfiniteCostsGiveFiniteGradients(t *testing.T) {
	for name, loss := range losses {
		random := rand.New(rand.NewPCG(3, 4))
		for trial := range 200 {
			p := randomProblem(random, trial%3)
			term := p.Terms[random.IntN(len(p.Terms))]
			if term.Matrix != nil {
				continue // its negative entries would make −Inf
			}
			term.Values[random.IntN(len(term.Values))] = float32(math.Inf(1))
			b := batchOf(p)
			if err := loss.computed(b); err != nil {
				t.Fatal(err)
			}
			sum := b.Losses[0]
			for _, grad := range b.Gradients[0] {
				for _, slope := range slices.Concat(grad.Values, grad.Matrix) {
					sum += float64(slope)
				}
			}
			if math.IsNaN(sum - sum) {
				t.Fatalf("%s, trial %d: loss %g, gradients %v", name, trial, b.Losses[0], b.Gradients[0])
			}
		}
	}
}

func TestKernelTermsPointToSearch(t *testing.T) {
	for name, loss := range losses {
		p := randomProblem(rand.New(rand.NewPCG(5, 6)), 0)
		p.Terms = append(p.Terms, energy.Term{Form: energy.Kernel, Values: []float32{1}})
		if err := loss.computed(batchOf(p)); err == nil || !strings.Contains(err.Error(), "use: search") {
			t.Errorf("%s gave error %v", name, err)
		}
	}
}
