package learn

import (
	"errors"
	"math"
)

// A walker takes gradient steps within the bounds, and averages where it has been.
//
// Terms differ in scale by orders of magnitude, so each named parameter has a
// step of its own: in proportion to its size, and divided by the length of all
// its gradients so far, as in AdaGrad. A list moves along its own gradient.
type walker struct {
	parameters      []Parameter
	groups          []group
	squares         []float64 // for each group, its gradients' summed mean squares
	rate            float64
	steps           int
	values, average []float64
}

func newWalker(parameters []Parameter, rate float64) *walker {
	groups := groupsOf(parameters)
	return &walker{
		parameters: parameters, groups: groups, squares: make([]float64, len(groups)), rate: rate,
		values: startOf(parameters), average: startOf(parameters),
	}
}

func (w *walker) step(gradient []float64) error {
	for i, g := range w.groups {
		if w.squares[i] += meanSquare(gradient[g.from:g.to]); math.IsNaN(w.squares[i]) || math.IsInf(w.squares[i], 0) {
			return errors.New("the gradient for " + w.parameters[g.from].Name + " is not finite; bound it with params")
		}
		if w.squares[i] == 0 {
			continue
		}
		size := max(g.size, math.Sqrt(meanSquare(w.values[g.from:g.to])))
		for j := g.from; j < g.to; j++ {
			move, p := -w.rate*gradient[j]/math.Sqrt(w.squares[i]), w.parameters[j]
			if p.Log && w.values[j] > 0 {
				w.values[j] = p.clamp(w.values[j] * math.Exp(move))
			} else {
				w.values[j] = p.clamp(w.values[j] + size*move)
			}
		}
	}
	// Step t weighs t in the average, so that a poor start is soon forgotten.
	w.steps++
	for j, value := range w.values {
		w.average[j] = w.parameters[j].clamp(w.average[j] + (value-w.average[j])*2/float64(w.steps+1))
	}
	return nil
}
