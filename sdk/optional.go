package sdk

import (
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// A File is an option that users give as a path. The stage gets the file's
// content, and the model keeps it.
type File []byte

// A Folder is an option that users give as a path. The stage gets it absolute,
// and lists what it reads there in [Traits].Files.
type Folder string

// A Fitter learns from data before it is used. Fit sets the struct's state, its
// parameters' starting values, and any options left on auto.
type Fitter interface {
	Fit(c *Call, data *Data) error
}

// A Preparer is called once its options are set, and its state too if it has
// been fitted. It rejects options that don't go together, and may fill
// unexported fields with tables that don't depend on the parameters.
type Preparer interface {
	Prepare() error
}

// A Describer tells the host what it needs and offers under its options and state.
type Describer interface {
	Traits(setup Setup) Traits
}

// A Selector is a features stage that can compute part of its field, which
// matters when the whole is large. Select returns a field whose Data has only
// the listed cells, with only the listed channels. Both ascend; nil means all.
type Selector interface {
	Select(c *Call, in []raster.Field, cells, channels []int32) (raster.Field, error)
}

// A Gradient receives the result of a backward pass. It starts at zero.
type Gradient[T any] struct {
	// Parameters is a twin of the stage: add to its learned fields.
	Parameters *T
	// Inputs has a field for each input, whose Data is nil unless it is wanted.
	Inputs []raster.Field
	// Terms has, for a solver, the Values, Matrix and Points of each of the problem's terms.
	Terms []energy.Term
}

// A FieldBackward is a features stage or classifier T that can be learned
// jointly with the energy. grad is the loss's gradient for its output, out.
// Without Backward, a stage and all that it reads stay as they were fitted.
type FieldBackward[T any] interface {
	Backward(c *Call, in []raster.Field, out, grad raster.Field, into Gradient[T]) error
}

// A TermBackward is a potential T that learners can train by gradient.
type TermBackward[T any] interface {
	Backward(c *Call, g *energy.Graph, in []raster.Field, out, grad energy.Term, into Gradient[T]) error
}

// A SolverBackward is a solver T through whose steps gradients can pass. The
// Marginals of grad are the loss's gradient for those of out.
type SolverBackward[T any] interface {
	Backward(c *Call, p *energy.Problem, out, grad energy.Solution, into Gradient[T]) error
}
