package meanfield

import (
	"math"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/sets"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// solveSets is Solve for a problem with terms over sets. Each set makes its choice first, and is certain
// of it. Updates of single nodes would never empty a label, since only the last node to leave it gains.
func (s Solver) solveSets(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	arena := pages.Borrow()
	defer arena.Release()
	r, err := sets.Reduce(c.Threads, arena, p)
	if err != nil {
		return energy.Solution{}, err
	}
	solution, err := s.Solve(c, r.Problem)
	if err != nil {
		return solution, err
	}
	ofKernels := 0.0
	if reduced := r.Energy(solution.States); !math.IsInf(reduced, 1) {
		ofKernels = solution.Energy - reduced
	}
	solution.Energy = p.Energy(solution.States) + ofKernels
	// No labelling costs less under the choices than it truly does, so this is still a lower bound.
	if solution.LogZ == nil || math.IsInf(r.Constant, 1) {
		solution.LogZ = nil
	} else {
		*solution.LogZ -= r.Constant / s.Temperature
	}
	return solution, nil
}

// backwardSets is Backward for such a problem.
func (s Solver) backwardSets(c *sdk.Call, p *energy.Problem, grad energy.Solution, into []energy.Term) error {
	arena := pages.Borrow()
	defer arena.Release()
	r, err := sets.Reduce(c.Threads, arena, p)
	if err != nil {
		return err
	}
	reduced := r.Gradients(into)
	if err := s.Backward(c, r.Problem, energy.Solution{}, grad, sdk.Gradient[Solver]{Terms: reduced}); err != nil {
		return err
	}
	r.Backward(reduced[len(reduced)-1].Values, into)
	return nil
}
