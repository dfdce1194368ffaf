package potts

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/problem"
	"github.com/potts/potts/internal/yamlfile"
	"github.com/potts/potts/sdk/npy"
)

// A Problem is an energy to minimise: a cost for each label of each node, and costs between nodes. Costs are in
// nats, as −log p is, and +Inf forbids a choice. It can be solved many times, and by several calls at once.
type Problem struct{ energy *problem.Problem }

type (
	// A Grid has the arrays of a problem on pixels or voxels, as an .npz file does.
	Grid = problem.Grid
	// An EdgeList has the arrays of a problem on any graph whose nodes all have the same labels.
	EdgeList = problem.EdgeList
	// An Array is one of a [Grid]'s or an [EdgeList]'s, from [ArrayOf] or [Scalar].
	Array = problem.Array
	// A Factor gives a cost to each choice of labels for its nodes, the last node's varying fastest.
	Factor = problem.Factor
	// Evidence gives some nodes their labels. A grid's nodes are numbered row by row, from 0.
	Evidence = problem.Evidence
	// A Solution has a label for each node, their energy, and what else the solver knows.
	Solution = problem.Solution
)

// ArrayOf gives values a shape, whose last axis varies fastest. They are not copied, and must not change afterwards.
func ArrayOf[T npy.Number](values []T, shape ...int) Array { return problem.ArrayOf(values, shape...) }

// Scalar is one weight for all the edges of a direction.
func Scalar(weight float64) Array { return ArrayOf([]float64{weight}) }

// NewGrid returns the problem of a grid.
func NewGrid(grid Grid) (*Problem, error) { return wrapProblem(problem.FromGrid(grid)) }

// NewEdgeList returns the problem of an edge list.
func NewEdgeList(list EdgeList) (*Problem, error) { return wrapProblem(problem.FromEdgeList(list)) }

// NewGraph returns the problem whose nodes have some numbers of labels, and whose energy is
// the sum of the factors. Those are not copied, and must not change afterwards.
func NewGraph(labels []int, factors []Factor) (*Problem, error) {
	return wrapProblem(problem.FromFactors(labels, factors))
}

// ReadEvidence reads a UAI evidence file.
func ReadEvidence(path string) (Evidence, error) { return problem.ReadEvidence(path) }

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

// Shape is that of a solution's labels: a grid's height and width, perhaps after its depth, or a graph's number of nodes.
func (p *Problem) Shape() []int { return p.energy.Shape() }

// Labels is the most labels that a node has.
func (p *Problem) Labels() int { return p.energy.Labels() }

// SolveOptions say how to solve a problem. The zero value works.
type SolveOptions struct {
	// Solver is a solver's name, or a map with its options as in a pipeline,
	// such as "{use: trws, iterations: 500}". By default it is auto.
	Solver string
	// Dense leaves out a grid's edges. If it has no kernels, it gets the usual two of a dense CRF over its image.
	Dense bool
	// Evidence fixes the labels of some nodes.
	Evidence Evidence
	// Marginals asks for the probability of each label at each node.
	Marginals bool
}

// A SolverError says that [SolveOptions].Solver names no solver, or gives one a wrong option.
type SolverError struct{ error }

// Unwrap returns the mistake.
func (e *SolverError) Unwrap() error { return e.error }

// Solve finds a labelling of low energy: the least, where the solver is exact for the problem.
// If it could exceed the memory budget, it is refused before any cost is read.
func (e *Engine) Solve(ctx context.Context, p *Problem, options SolveOptions) (*Solution, error) {
	return call(ctx, e, func(ctx context.Context) (*Solution, error) {
		solver, err := e.resolveSolver(cmp.Or(options.Solver, autoSolver))
		if err != nil {
			return nil, err
		}
		settings := problem.Settings{Solver: solver, Dense: options.Dense, Evidence: options.Evidence, Marginals: options.Marginals, Stages: &e.solvers}
		solution, err := p.energy.Solve(ctx, e.core, settings)
		if _, tooLarge := errors.AsType[*MemoryError](err); !tooLarge || solver.Use != autoSolver {
			return solution, err
		}
		// auto must allow for its hungriest solver. But it tries mincut first, so that one's answer is also auto's.
		if optimum, errCut := e.solveByCut(ctx, p, settings); errCut == nil || ctx.Err() != nil {
			return optimum, errCut
		}
		return nil, fmt.Errorf("%w, or name a solver, since auto allows for the one that needs most", err)
	})
}

const autoSolver = "auto"

func (e *Engine) solveByCut(ctx context.Context, p *Problem, settings problem.Settings) (_ *Solution, err error) {
	settings.Solver, err = e.resolveSolver("mincut")
	if err != nil {
		return nil, err
	}
	return p.energy.Solve(ctx, e.core, settings)
}

func (e *Engine) resolveSolver(text string) (*pipeline.Step, error) {
	written, err := yamlfile.ParseFlag("--solver", text)
	if err != nil {
		return nil, &SolverError{err}
	}
	solver, err := pipeline.ResolveSolver(e.catalog(), written)
	if err != nil {
		return nil, &SolverError{err}
	}
	return solver, nil
}
