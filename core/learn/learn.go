// Package learn holds the learners, which set an energy's parameters.
//
// A learner sees only terms and true states. It gives the loss's gradient for
// each term, and the [Model] carries that back through the stages, so any
// learner trains any potential.
package learn

import (
	"context"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// A Learner finds good values for a model's parameters.
type Learner interface {
	// Learn returns a value for each of m.Parameters().
	Learn(ctx context.Context, m Model) ([]float64, error)
	// Needs says what the learner asks of the rest of the pipeline.
	Needs() Needs
}

// Needs are what a learner asks of a pipeline.
type Needs struct {
	// Gradients is set if it calls [Model.Gradients]. It is then given the free
	// parameters that a gradient can reach; otherwise those of the potentials.
	Gradients bool
	// Solver lists the properties, as in package sdk, that the solver must offer.
	Solver []string
	// ThroughSolver is set if it uses [Minibatch].ThroughSolver where the solver has a Backward.
	ThroughSolver bool
}

// Properties lists what the pipeline must offer, if gradients pass through its solver and if not.
func (n Needs) Properties(throughSolver bool) []string {
	switch {
	case throughSolver:
		return []string{string(sdk.NodeMarginals)}
	case n.Gradients:
		return append(slices.Clip(n.Solver), string(sdk.Differentiable))
	}
	return n.Solver
}

// A Parameter is one free number.
type Parameter struct {
	Name      string // "smooth.beta"; the elements of a list share one
	Start     float64
	Low, High float64 // may be infinite
	Prior     bool    // a prior should pull it toward zero
	Log       bool    // it is a scale
}

// A Model is a pipeline and its data, as a learner sees them. Examples are
// numbered from 0; a large image counts as several, one for each tile.
type Model interface {
	Parameters() []Parameter
	Seed() uint64
	// Training and Validation give the pixels of each example. Without separate
	// validation images, the training examples serve as both.
	Training() []int
	Validation() []int

	// Gradients computes the terms of the listed training examples under the given
	// values, and hands them to loss in batches, several at once. It yields each
	// batch's losses, in the examples' order.
	Gradients(ctx context.Context, values []float64, examples []int, loss func(*Minibatch) error) iter.Seq2[[]Loss, error]

	// Confusion labels the listed validation examples as a prediction would, and
	// counts for each the pixels of class t that were given class p, at [t*classes+p].
	Confusion(ctx context.Context, values []float64, examples []int) ([][]int64, error)

	// Progress moves the progress bar, and Record adds a point to a learning curve, unless it is not finite.
	Progress(done, total int)
	Record(curve string, value float64)
	// Note tells the user something about the result, in whole sentences.
	Note(text string)
}

// A Loss is one example's loss, and its gradient for the parameters.
type Loss struct {
	Value    float64
	Gradient []float64
}

// TotalLoss is the sum of [Model.Gradients]. It adds example by example, so it does not depend on where batches end.
func TotalLoss(ctx context.Context, m Model, values []float64, examples []int, loss func(*Minibatch) error) (float64, []float64, error) {
	total, gradient := 0.0, make([]float64, len(values))
	for losses, err := range m.Gradients(ctx, values, examples, loss) {
		if err != nil {
			return 0, nil, err
		}
		for _, one := range losses {
			total += one.Value
			floats.Add(gradient, one.Gradient)
		}
	}
	return total, gradient, nil
}

// A Minibatch is some examples, with room for their losses and gradients.
type Minibatch struct {
	// Problems have each example's terms, and its graph with Truth and Weights.
	Problems []energy.Problem
	// Solve runs the pipeline's solver on these problems, or on copies of them
	// with other terms. All share the first one's Want. The solutions last as long as the batch.
	Solve func(problems []energy.Problem) ([]energy.Solution, error)
	// ThroughSolver takes the solution of each of Problems and the loss's gradient for its marginals,
	// and adds to Gradients what that becomes on its way back through the solver. It is nil if the solver has no Backward.
	ThroughSolver func(solutions []energy.Solution, forMarginals [][]float32) error

	Losses []float64
	// Gradients has, for each example and term, zeros in the term's shape for the
	// learner to fill. Values is nil for a term that no free parameter reaches.
	Gradients [][]energy.Term
}
