package learn

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// epochs minimises a loss by averaged stochastic gradient steps, and keeps the
// epoch whose average does best on validation. The start counts as an epoch.
// It needs no line search, so it bears the rough gradients of approximate solvers.
type epochs struct {
	curve      string // the name of its learning curve
	loss       func(*Batch) error
	count      int
	batch      int
	rate       float64
	prior      float64 // one over the prior's variance
	metric     string
	megapixels float64 // for each epoch, and for each validation
}

// fewestSteps keeps an epoch over a handful of examples from being a single step.
const fewestSteps = 8

func (e epochs) run(ctx context.Context, m Model) ([]float64, error) {
	parameters := m.Parameters()
	if len(parameters) == 0 {
		return nil, nil
	}
	judge, walker := newJudge(m, e.metric, e.megapixels), newWalker(parameters, e.rate)
	best, err := judge.try(ctx, slices.Clone(walker.values))
	if err != nil {
		return nil, err
	}
	for epoch := range e.count {
		if err := e.pass(ctx, m, walker, epoch); err != nil {
			return nil, err
		}
		latest, err := judge.try(ctx, slices.Clone(walker.average))
		if err != nil {
			return nil, err
		}
		if latest.score >= best.score {
			best = latest
		}
	}
	return best.values, nil
}

func (e epochs) pass(ctx context.Context, m Model, w *walker, epoch int) error {
	random := rand.New(rand.NewPCG(m.Seed(), uint64(epoch)))
	examples := within(e.megapixels, m.Training(), random.Uint64())
	random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
	var total float64
	done := epoch * len(examples)
	for batch := range slices.Chunk(examples, min(e.batch, max(2, len(examples)/fewestSteps))) {
		loss, gradient, err := m.Gradient(ctx, slices.Clone(w.values), slices.Sorted(slices.Values(batch)), e.loss)
		if err != nil {
			return err
		}
		addPrior(gradient, w.parameters, w.values, e.prior*float64(len(batch))/float64(len(m.Training())))
		if err := w.step(gradient); err != nil {
			return err
		}
		total, done = total+loss, done+len(batch)
		m.Progress(done, e.count*len(examples))
	}
	record(m, e.curve, total)
	return nil
}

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
