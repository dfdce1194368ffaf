package learn

import (
	"errors"
	"math"
)

// An adaGrad takes gradient steps within the bounds, and averages where it has been.
//
// Terms differ in scale by orders of magnitude, so each named parameter has a
// step of its own: in proportion to its size, and divided by the length of all
// its gradients so far, as in AdaGrad. A list moves along its own gradient.
type adaGrad struct {
	parameters      []Parameter
	groups          []group
	squares         []float64 // for each group, its gradients' summed mean squares
	rate            float64
	steps           int
	values, average []float64
}

func newAdaGrad(parameters []Parameter, rate float64) *adaGrad {
	groups := groupsOf(parameters)
	return &adaGrad{
		parameters: parameters, groups: groups, squares: make([]float64, len(groups)), rate: rate,
		values: startOf(parameters), average: startOf(parameters),
	}
}

func (a *adaGrad) step(gradient []float64) error {
	for i, g := range a.groups {
		a.squares[i] += meanSquare(gradient[g.from:g.to])
		if math.IsNaN(a.squares[i]) || math.IsInf(a.squares[i], 0) {
			return errors.New("the gradient for " + a.parameters[g.from].Name + " is not finite; bound it with params")
		}
		if a.squares[i] == 0 {
			continue
		}
		size := max(g.size, math.Sqrt(meanSquare(a.values[g.from:g.to])))
		for j := g.from; j < g.to; j++ {
			move, p := -a.rate*gradient[j]/math.Sqrt(a.squares[i]), a.parameters[j]
			if p.Log && a.values[j] > 0 {
				a.values[j] = p.clamp(a.values[j] * math.Exp(move))
			} else {
				a.values[j] = p.clamp(a.values[j] + size*move)
			}
		}
	}
	// Step t weighs t in the average, so that a poor start is soon forgotten.
	a.steps++
	for j, value := range a.values {
		a.average[j] = a.parameters[j].clamp(a.average[j] + (value-a.average[j])*2/float64(a.steps+1))
	}
	return nil
}
