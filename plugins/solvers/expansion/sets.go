package expansion

import (
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/sets"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// solveSets is Solve for a problem with terms over sets. The sets choose first, which leaves an ordinary
// problem. On a small graph, or if asked, moves over the whole of it then let them choose again (setmoves.go).
func (s Solver) solveSets(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	found, err := s.solveChosen(c, p)
	if err != nil {
		return found, err
	}
	found.Energy = p.Energy(found.States)
	if p.Start != nil && p.Energy(p.Start) < found.Energy {
		found.States, found.Energy = slices.Clone(p.Start), p.Energy(p.Start)
	}
	if p.Nodes >= largeGrid && !s.Thorough {
		return found, nil
	}
	m, err := pairwise.New(sets.Without(p))
	if err != nil {
		return found, err
	}
	done, err := descendWithSets(c, p, m, found.States, s.Iterations)
	return done.solution(p, found.States), err
}

// solveChosen solves the problem that the sets' choices leave.
func (s Solver) solveChosen(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	arena := pages.Borrow()
	defer arena.Release()
	joinsNodes := func(t energy.Term) bool { return t.Form != energy.NodeTable && sets.Charges(t) }
	if !slices.ContainsFunc(sets.Without(p).Terms, joinsNodes) {
		states, err := sets.Cheapest(c.Threads, arena, p)
		return energy.Solution{States: states, Iterations: 1, Converged: true}, err
	}
	r, err := sets.Reduce(c.Threads, arena, p)
	if err != nil {
		return energy.Solution{}, err
	}
	return s.Solve(c, r.Problem)
}
