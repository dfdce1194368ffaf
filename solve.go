package potts

import (
	"cmp"
	"context"

	"github.com/potts/potts/core/problem"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/npy"
)

// A Problem is an energy to minimise: a cost for each label of each node, and costs between
// neighbours. A cost of +Inf forbids a choice. It can be solved many times, and by several calls at once.
type Problem struct{ energy *problem.Problem }

type (
	// A Factor gives a cost to each label of one node, or to each pair of labels of two, the second's varying faster.
	Factor = problem.Factor
	// A Solution has a label for each node, their energy, and what else the solver knows.
	Solution = problem.Solution
)

// NewGrid returns the problem of a grid whose nodes pay for unlike neighbours. The arrays go row by row.
// unary has height × width × labels costs. right has height × (width−1), each paid if a node's label
// is unlike that to its right, and down has (height−1) × width. They are not copied, and must not change afterwards.
//
// Only a solver with a temperature, such as bp, minds the costs' unit. It takes 100 for a nat unless its temperature is given.
func NewGrid[T npy.Number](width, height, labels int, unary, right, down []T) (*Problem, error) {
	return wrapProblem(problem.Grid(width, height, labels, unary, right, down))
}

// NewGraph returns the problem whose nodes have some numbers of labels, and whose energy is
// the sum of the factors, in nats. Those are not copied, and must not change afterwards.
func NewGraph(labels []int, factors []Factor) (*Problem, error) {
	return wrapProblem(problem.Graph(labels, factors))
}

// OpenProblem reads the size of a UAI model or of a grid in an .npz file. Its costs are read when it is solved. It must be closed.
func OpenProblem(path string) (*Problem, error) { return wrapProblem(problem.Open(path)) }

func wrapProblem(energy *problem.Problem, err error) (*Problem, error) {
	if err != nil {
		return nil, err
	}
	return &Problem{energy}, nil
}

// Close ends the use of a problem's file, if it has one.
func (p *Problem) Close() error { return p.energy.Close() }

// Shape is that of a solution's labels: a grid's height and width, or a graph's number of nodes.
func (p *Problem) Shape() []int { return p.energy.Shape() }

// SolveOptions say how to solve a problem. The zero value works.
type SolveOptions struct {
	// Solver is a solver's name, or a map with its options as in a pipeline,
	// such as "{use: trws, iterations: 500}". By default it is expansion.
	Solver string
	// Dense replaces the edges of a grid whose file has an image by Gaussian kernels over that, for meanfield.
	Dense bool
}

// A SolverError says that [SolveOptions].Solver names no solver, or gives one a wrong option.
type SolverError struct{ error }

// Unwrap returns the mistake.
func (e *SolverError) Unwrap() error { return e.error }

// Solve finds a labelling of low energy: the least, where the solver is exact for the problem.
// If it could exceed the memory budget, it is refused before any cost is read.
func (e *Engine) Solve(ctx context.Context, p *Problem, options SolveOptions) (*Solution, error) {
	return call(ctx, e, func(ctx context.Context) (*Solution, error) {
		written, err := yamlfile.ParseFlag("--solver", cmp.Or(options.Solver, "expansion"))
		if err != nil {
			return nil, &SolverError{err}
		}
		solver, err := p.energy.Solver(e.catalog(), written)
		if err != nil {
			return nil, &SolverError{err}
		}
		return p.energy.Solve(ctx, e.core, problem.Settings{Solver: solver, Dense: options.Dense})
	})
}
