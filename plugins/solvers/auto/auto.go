// Package auto is the solver that chooses among the others, and improves on what they find.
//
// auto.go chooses. What is left open goes to a search (search.go) among the states that a
// relaxation could not rule out (shortlist.go), by annealing (anneal.go) and by exact moves (move.go).
// marginals.go gives probabilities.
package auto

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/plugins/solvers/bp"
	"github.com/potts/potts/plugins/solvers/expansion"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/meanfield"
	"github.com/potts/potts/plugins/solvers/mincut"
	"github.com/potts/potts/plugins/solvers/qpbo"
	"github.com/potts/potts/plugins/solvers/tree"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver auto.
var Stage = sdk.Solver[Solver]("auto").Doc(`Looks at the problem, runs the solvers that suit it, and improves their labels by fusion and local search.
It takes every form of term. For tables and weights it also gives a lower bound; where that meets the energy, the labelling is proved to be the best.`)

// Solver holds the options of auto.
type Solver struct {
	Effort      float64 `default:"1" min:"0.01" max:"10000" doc:"how much work to spend on a hard problem; 1 is about a second's on one thread, and more on a large graph"`
	Temperature float64 `default:"1" min:"1e-6" max:"1e6" doc:"for marginals and Gaussian kernels, it takes P ∝ exp(−energy / temperature)"`
}

// The solvers that auto runs, with their usual options.
var expansions = expansion.Solver{Iterations: 50}

func (s Solver) meanfield() meanfield.Solver {
	return meanfield.Solver{Iterations: 5, Temperature: s.Temperature}
}

// Traits implements [sdk.Describer].
func (s Solver) Traits(setup sdk.Setup) sdk.Traits {
	const keptBytes = pairwise.ModelBytes + 3*pairwise.StatesBytes // from one solver to the next
	t := sdk.Traits{Offers: []sdk.Property{sdk.NodeMarginals}, Volumes: true, Scratch: searchBytes + shortlistBytes*float64(setup.Classes)}
	for _, solver := range []sdk.Describer{bp.Solver{}, s.meanfield(), expansions, qpbo.Solver{}} {
		traits := solver.Traits(setup)
		t.Accepts, t.Scratch = append(t.Accepts, traits.Accepts...), max(t.Scratch, traits.Scratch)
	}
	slices.Sort(t.Accepts)
	t.Accepts, t.Scratch = slices.Compact(t.Accepts), t.Scratch+keptBytes
	return t
}

// Solve returns a labelling of low energy. Marginals, if they are wanted, are found afterwards.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	if has(p, energy.SetTables) && has(p, energy.Kernel, energy.SetLabels, energy.SetPotts) {
		return s.solveMixture(c, p)
	}
	if has(p, energy.Kernel) {
		return s.meanfield().Solve(c, p)
	}
	labelsOnly := *p
	labelsOnly.Want = energy.WantLabels
	solution, err := s.minimise(c, &labelsOnly)
	if err != nil || p.Want == energy.WantLabels {
		return solution, err
	}
	pairwise.Reclaim(p.Graph)
	estimated, err := s.marginals(c, p, solution.States)
	solution.Marginals, solution.LogZ = estimated.Marginals, estimated.LogZ
	solution.Converged = solution.Converged && estimated.Converged
	return solution, err
}

func has(p *energy.Problem, forms ...energy.Form) bool {
	return slices.ContainsFunc(p.Terms, func(t energy.Term) bool { return slices.Contains(forms, t.Form) })
}

func (s Solver) minimise(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	if has(p, energy.SetLabels, energy.SetPotts) {
		return expansions.Solve(c, p)
	}
	if optimum, ok := exactly(c, p); ok {
		return optimum, nil
	}
	pairs, setTables := pairwise.SplitSetTables(p)
	m, err := pairwise.New(pairs)
	if err := cmp.Or(err, c.Err()); err != nil {
		return energy.Solution{}, err
	}
	solution, err := job{c, p, m, setTables, s.Effort}.solve()
	if err == nil && math.IsInf(*solution.Bound, 1) {
		err = pairwise.ErrForbidden
	}
	solution.Persistent = nil // qpbo may have said, but only of some problems
	return solution, err
}

// exactly tries the exact solvers. Each knows best what it can take, and what it refuses for a fault is refused again later.
func exactly(c *sdk.Call, p *energy.Problem) (optimum energy.Solution, ok bool) {
	if p.First == nil && p.Classes == 2 {
		if optimum, err := (mincut.Solver{}).Solve(c, p); err == nil {
			return optimum, true
		}
		pairwise.Reclaim(p.Graph)
	}
	return onForest(c, p)
}

// onForest gives exact labels and marginals. ok is false if the graph has a cycle.
func onForest(c *sdk.Call, p *energy.Problem) (exact energy.Solution, ok bool) {
	if len(p.Edges) >= p.Nodes {
		return energy.Solution{}, false
	}
	exact, err := tree.Solver{}.Solve(c, p)
	return exact, err == nil
}
