package learn

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/sdk/energy"
)

// holdNonlinear finds parameters in which differences of energy are linear, all together. It
// returns the model's parameters with the others' bounds closed on their starts, and those others' names.
//
// No stage says whether it is linear, so this is measured: a named parameter joins those before
// it if their gradient is the same after all of them have moved. Of two factors, the first is kept.
func holdNonlinear(ctx context.Context, m Model, examples []int) (parameters []Parameter, held []string, err error) {
	const probedExamples = 4
	parameters, examples = slices.Clone(m.Parameters()), examples[:min(len(examples), probedExamples)]
	start := startOf(parameters)
	_, before, err := TotalLoss(ctx, m, start, examples, arbitraryDifference)
	if err != nil {
		return nil, nil, err
	}
	// A parameter that does nothing at the start may be waiting for a factor that is zero, so that factor goes first.
	var active, idle, linear []group
	for _, g := range groupsOf(parameters) {
		if meanSquare(before[g.from:g.to]) > 0 {
			active = append(active, g)
		} else {
			idle = append(idle, g)
		}
	}
	values, random := start, rand.New(rand.NewPCG(m.Seed(), 0))
	for _, g := range slices.Concat(active, idle) {
		moved, together := slices.Clone(values), append(slices.Clip(linear), g)
		for j := g.from; j < g.to; j++ {
			moved[j] = elsewhere(parameters[j], start[j], g.size*(1+random.Float64())/2)
		}
		_, after, err := TotalLoss(ctx, m, moved, examples, arbitraryDifference)
		if err != nil {
			return nil, nil, err
		}
		if !slices.ContainsFunc(together, func(g group) bool { return differ(before[g.from:g.to], after[g.from:g.to]) }) {
			values, linear = moved, together
			continue
		}
		held = append(held, parameters[g.from].Name)
		for j := g.from; j < g.to; j++ {
			parameters[j].Low, parameters[j].High = start[j], start[j]
		}
	}
	return parameters, held, nil
}

// elsewhere is a value up to a stride away, on the side that has more room within the bounds.
func elsewhere(p Parameter, value, stride float64) float64 {
	if p.High-value >= value-p.Low {
		return value + min(stride, (p.High-value)/2)
	}
	return value - min(stride, (value-p.Low)/2)
}

// differ reports whether two gradients are further apart than sums in float32 could put them.
func differ(a, b []float64) bool {
	const rounding = 1e-3
	return !(floats.Distance(a, b, 2) <= rounding*floats.Norm(a, 2))
}

// arbitraryDifference has the gradient of how much two labellings cost above that with every node in its first state.
// One is at random. The other is the truth, since noise alone would hold a robust term at its limit, where it seems linear.
func arbitraryDifference(b *Minibatch) error {
	if err := checkForms(b, energy.SetLabels, energy.SetPotts, energy.SetTables); err != nil {
		return err
	}
	for i := range b.Problems {
		p, random := &b.Problems[i], rand.New(rand.NewPCG(0, 0))
		states := make([]int32, p.Nodes)
		addLabelling(b.Gradients[i], p, states, -2)
		for node := range states {
			states[node] = random.Int32N(int32(p.States(node)))
		}
		addLabelling(b.Gradients[i], p, states, 1)
		for node, truth := range p.Truth {
			if truth != energy.Unknown {
				states[node] = truth
			}
		}
		addLabelling(b.Gradients[i], p, states, 1)
	}
	return nil
}
