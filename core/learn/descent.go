package learn

import (
	"context"

	"github.com/potts/potts/sdk/lbfgs"
)

// A descent minimises a smooth loss over some training examples, plus a Gaussian
// prior on the parameters that ask for one.
type descent struct {
	curve       string // the name of its learning curve
	loss        func(*Minibatch) error
	examples    []int
	prior       float64 // one over the prior's variance
	evaluations int
	tolerance   float64
}

func (d descent) run(ctx context.Context, m Model) ([]float64, error) {
	parameters := m.Parameters()
	if len(parameters) == 0 {
		return nil, nil
	}
	settings := lbfgs.Settings{Evaluations: d.evaluations, Tolerance: d.tolerance}
	for _, p := range parameters {
		settings.Low, settings.High = append(settings.Low, p.Low), append(settings.High, p.High)
	}
	done := 0
	return lbfgs.Minimise(func(values []float64) (float64, []float64, error) {
		loss, gradient, err := TotalLoss(ctx, m, values, d.examples, d.loss)
		if err != nil {
			return 0, nil, err
		}
		loss += addPrior(gradient, parameters, values, d.prior)
		done++
		m.Progress(done, d.evaluations)
		m.Record(d.curve, loss)
		return loss, gradient, nil
	}, startOf(parameters), settings)
}
