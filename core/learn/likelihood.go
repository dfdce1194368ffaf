package learn

import (
	"context"
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

const likelihoodDoc = `Maximises the probability of the true labels, using the solver's marginals.
With tree that is the whole labelling's probability, and with bp it is Bethe's approximation to it. With meanfield it is each
node's own, and the gradient passes back through the solver's iterations, so Gaussian kernels and their widths are learned too.
Scribbles and partial masks are sound. It takes averaged stochastic steps, and keeps the epoch that scores best
on the validation images, or the starting values if none beats them.`

type likelihood struct {
	Epochs     int     `default:"5" min:"1" doc:"passes over the training examples"`
	Batch      int     `default:"4" min:"1" doc:"most examples in one step"`
	Rate       float64 `default:"0.2" min:"0" doc:"length of a parameter's first step, as a share of its size"`
	Prior      float64 `default:"1" min:"0" doc:"strength (one over the variance) of the Gaussian prior on weights"`
	Floor      float64 `default:"0.1" min:"1e-6" doc:"with meanfield, what is added to each true label's probability, so that a few confident errors cannot rule the loss"`
	Metric     string  `default:"mean_iou" choices:"mean_iou,global_accuracy,average_accuracy" doc:"what chooses the best epoch"`
	Megapixels float64 `default:"0" min:"0" doc:"size in all of the images drawn for each epoch, and for validation; 0 for all images"`
}

func (*likelihood) Needs() Needs {
	return Needs{Gradients: true, Solver: []string{string(sdk.NodeMarginals), string(sdk.EdgeMarginals)}, ThroughSolver: true}
}

func (l *likelihood) Learn(ctx context.Context, m Model) ([]float64, error) {
	return epochs{
		curve: "negative log-likelihood", loss: l.loss, count: l.Epochs, batch: l.Batch, rate: l.Rate,
		prior: l.Prior, metric: l.Metric, megapixels: l.Megapixels,
	}.run(ctx, m)
}

func (l *likelihood) loss(b *Minibatch) error {
	if b.ThroughSolver != nil {
		return marginalLoss(b, float32(l.Floor))
	}
	return likelihoodLoss(b)
}

// likelihoodLoss is log Z less the same sum over only the labellings that agree
// with the truth. Its gradient is the difference of the two sums' marginals.
func likelihoodLoss(b *Minibatch) error {
	if err := checkForms(b); err != nil {
		return err
	}
	free, clamped, err := solveFreeAndClamped(b, b.Problems, energy.WantEdgeMarginals)
	if err != nil {
		return err
	}
	for i := range b.Problems {
		if free[i].LogZ != nil && clamped[i].LogZ != nil {
			if math.IsInf(*clamped[i].LogZ, 0) {
				continue // no parameters can allow a forbidden truth
			}
			b.Losses[i] = *free[i].LogZ - *clamped[i].LogZ
		}
		p := &b.Problems[i]
		if clamped[i].Marginals == nil {
			addLabelling(b.Gradients[i], p, clamped[i].States, 1)
		} else {
			addMarginals(b.Gradients[i], p, &clamped[i], 1)
		}
		addMarginals(b.Gradients[i], p, &free[i], -1)
	}
	return nil
}

// marginalLoss is −Σ log(P(xᵢ) + floor), under the marginals that the solver gives (Krähenbühl and Koltun, 2013).
// Mean field is too sure of itself, so with no floor its errors would cost so much that it learned hardly to smooth.
func marginalLoss(b *Minibatch, floor float32) error {
	problems := slices.Clone(b.Problems)
	for i := range problems {
		problems[i].Want = energy.WantNodeMarginals
	}
	solutions, err := b.Solve(problems)
	if err != nil {
		return err
	}
	forMarginals := make([][]float32, len(problems))
	for i, p := range problems {
		forMarginals[i] = make([]float32, len(solutions[i].Marginals))
		for node, truth := range p.Truth {
			if truth == energy.Unknown {
				continue
			}
			at := p.Offset(node) + int(truth)
			probability := solutions[i].Marginals[at] + floor
			b.Losses[i] -= float64(p.Weights[node]) * math.Log(float64(probability/(1+floor)))
			forMarginals[i][at] = -p.Weights[node] / probability
		}
	}
	return b.ThroughSolver(solutions, forMarginals)
}
