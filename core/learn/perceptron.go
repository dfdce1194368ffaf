package learn

import (
	"context"
	"math"
	"slices"

	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
)

const perceptronDoc = `The averaged structured perceptron: lowers the energy of the truth, and raises that of the solver's answer.
It works with any solver, and learns what suits that solver. The truth must win by a margin that grows with its
rival's errors. The solver fills in unlabelled nodes. The result is the average from the epoch that scores best on
the validation images, or the starting values if none beats them. It cannot learn Gaussian-kernel terms.`

type perceptron struct {
	Epochs     int     `default:"5" min:"1" doc:"passes over the training examples"`
	Batch      int     `default:"4" min:"1" doc:"most examples in one step"`
	Rate       float64 `default:"0.2" min:"0" doc:"length of a parameter's first step, as a share of its size"`
	Margin     float64 `default:"0.25" min:"0" doc:"energy by which the truth should win for each wrong node; 0 is the classic perceptron"`
	Ramp       bool    `doc:"learn toward the best labelling within the margin's reach, not the truth; errors that no weights can mend then count for nothing"`
	Prior      float64 `default:"0" min:"0" doc:"strength (one over the variance) of the Gaussian prior on weights"`
	Metric     string  `default:"mean_iou" choices:"mean_iou,global_accuracy,average_accuracy" doc:"what chooses the best epoch"`
	Megapixels float64 `default:"0" min:"0" doc:"size in all of the images drawn for each epoch, and for validation; 0 for all images"`
}

func (*perceptron) Needs() Needs { return Needs{Gradients: true} }

func (l *perceptron) Learn(ctx context.Context, m Model) ([]float64, error) {
	return epochs{
		curve: "perceptron loss", loss: l.loss, count: l.Epochs, batch: l.Batch, rate: l.Rate,
		prior: l.Prior, metric: l.Metric, megapixels: l.Megapixels,
	}.run(ctx, m)
}

// loss is the truth's energy, less the lowest energy of any labelling once its margin is taken off.
func (l *perceptron) loss(b *Minibatch) error {
	if err := checkForms(b, energy.SetLabels, energy.SetPotts, energy.SetTables); err != nil {
		return err
	}
	rivals := withErrors(b.Problems, -l.Margin)
	if l.Ramp {
		return rampLoss(b, rivals, withErrors(b.Problems, l.Margin))
	}
	free, clamped, err := solveFreeAndClamped(b, rivals, energy.WantLabels)
	if err != nil {
		return err
	}
	for i := range b.Problems {
		truth, rival := clamped[i].States, free[i].States
		// An approximate solver may miss the truth's energy, and no parameters can allow a forbidden truth.
		if loss := rivals[i].Energy(truth) - rivals[i].Energy(rival); loss >= 0 && !math.IsInf(loss, 0) {
			b.Losses[i] = loss
			addLabelling(b.Gradients[i], &b.Problems[i], truth, 1)
			addLabelling(b.Gradients[i], &b.Problems[i], rival, -1)
		}
	}
	return nil
}

// rampLoss is the lowest energy with errors penalised, less the lowest with them
// favoured. It is bounded, so where the evidence is wrong over a whole region it
// does not drag all the weights down, as the truth would.
func rampLoss(b *Minibatch, rivals, targets []energy.Problem) error {
	problems := slices.Concat(rivals, targets)
	for i := range problems {
		problems[i].Want = energy.WantLabels
	}
	solutions, err := b.Solve(problems)
	if err != nil {
		return err
	}
	for i := range b.Problems {
		rival, target := solutions[i].States, solutions[len(rivals)+i].States
		b.Losses[i] = targets[i].Energy(target) - rivals[i].Energy(rival)
		addLabelling(b.Gradients[i], &b.Problems[i], target, 1)
		addLabelling(b.Gradients[i], &b.Problems[i], rival, -1)
	}
	return nil
}

// withErrors returns the problems with each state costing scale times its error more.
func withErrors(problems []energy.Problem, scale float64) []energy.Problem {
	changed := make([]energy.Problem, len(problems))
	for i, p := range problems {
		changed[i] = withNodeCosts(p, errorCosts(p.Graph, float32(scale)))
	}
	return changed
}

func errorCosts(g *energy.Graph, scale float32) []float32 {
	costs := make([]float32, g.Length(energy.NodeTable))
	if g.Loss != nil {
		kernel.Scale(costs, scale, g.Loss)
		return costs
	}
	for node, truth := range g.Truth {
		if truth == energy.Unknown {
			continue
		}
		row := costs[g.Offset(node):g.Offset(node+1)]
		for state := range row {
			row[state] = scale * g.Weights[node]
		}
		row[truth] = 0
	}
	return costs
}
