package learn

import (
	"context"
	"math/rand/v2"
	"slices"
)

// epochs minimises a loss by averaged stochastic gradient steps, and keeps the
// epoch whose average does best on validation. The start counts as an epoch.
// It needs no line search, so it bears the rough gradients of approximate solvers.
type epochs struct {
	curve      string // the name of its learning curve
	loss       func(*Minibatch) error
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
	validator, optimiser := newValidator(m, e.metric, e.megapixels), newAdaGrad(parameters, e.rate)
	best, err := validator.try(ctx, slices.Clone(optimiser.values))
	if err != nil {
		return nil, err
	}
	for epoch := range e.count {
		if err := e.pass(ctx, m, optimiser, epoch); err != nil {
			return nil, err
		}
		latest, err := validator.try(ctx, slices.Clone(optimiser.average))
		if err != nil {
			return nil, err
		}
		if latest.Score >= best.Score {
			best = latest
		}
	}
	return best.values, nil
}

func (e epochs) pass(ctx context.Context, m Model, optimiser *adaGrad, epoch int) error {
	random := rand.New(rand.NewPCG(m.Seed(), uint64(epoch)))
	examples := randomSubset(e.megapixels, m.Training(), random.Uint64())
	random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
	var total float64
	done := epoch * len(examples)
	for batch := range slices.Chunk(examples, min(e.batch, max(2, len(examples)/fewestSteps))) {
		loss, gradient, err := TotalLoss(ctx, m, slices.Clone(optimiser.values), slices.Sorted(slices.Values(batch)), e.loss)
		if err != nil {
			return err
		}
		addPrior(gradient, optimiser.parameters, optimiser.values, e.prior*float64(len(batch))/float64(len(m.Training())))
		if err := optimiser.step(gradient); err != nil {
			return err
		}
		total, done = total+loss, done+len(batch)
		m.Progress(done, e.count*len(examples))
	}
	m.Record(e.curve, total)
	return nil
}
