// Package learn holds the learners, which set an energy's parameters.
//
// A learner sees only terms and true states. It gives the loss's gradient for
// each term, and the [Model] carries that back through the stages, so any
// learner trains any potential.
package learn

import (
	"context"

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
	// Gradients is set if it calls [Model.Gradient]. It is then given the free
	// parameters that a gradient can reach; otherwise those of the potentials.
	Gradients bool
	// Solver lists the properties, as in package sdk, that the solver must offer.
	Solver []string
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

	// Gradient computes the terms of the listed training examples under the given
	// values, and hands them to loss in batches, several at once. It returns the
	// sum of the losses and its gradient, the same at any thread count.
	Gradient(ctx context.Context, values []float64, examples []int, loss func(*Minibatch) error) (float64, []float64, error)

	// Confusion labels the listed validation examples as a prediction would, and
	// counts for each the pixels of class t that were given class p, at [t*classes+p].
	Confusion(ctx context.Context, values []float64, examples []int) ([][]int64, error)

	// Progress moves the progress bar, and Record adds a point to a learning curve, unless it is not finite.
	Progress(done, total int)
	Record(curve string, value float64)
}

// A Minibatch is some examples, with room for their losses and gradients.
type Minibatch struct {
	// Problems have each example's terms, and its graph with Truth and Weights.
	Problems []energy.Problem
	// Solve runs the pipeline's solver on these problems, or on copies of them
	// with other terms. All share the first one's Want. The solutions last as long as the batch.
	Solve func(problems []energy.Problem) ([]energy.Solution, error)

	Losses []float64
	// Gradients has, for each example and term, zeros in the term's shape for the
	// learner to fill. Values is nil for a term that no free parameter reaches.
	Gradients [][]energy.Term
}
