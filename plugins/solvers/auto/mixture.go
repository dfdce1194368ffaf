package auto

import (
	"slices"

	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// solveMixture is for tables over sets beside terms that only expansion or meanfield take. It first solves the
// problem without those terms. Then it solves the whole, with each table seen from each of its nodes while the others keep their first states.
func (s Solver) solveMixture(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	tabular := slices.DeleteFunc(slices.Clone(p.Terms), func(t energy.Term) bool {
		return t.Form == energy.Kernel || t.Form == energy.SetLabels || t.Form == energy.SetPotts
	})
	first, err := s.minimise(c, &energy.Problem{Graph: p.Graph, Terms: tabular, Start: p.Start})
	if err != nil {
		return energy.Solution{}, err
	}
	others, tables := pairwise.SplitSetTables(p)
	conditional := conditionalCosts(p.Graph, tables, first.States)
	others.Terms, others.Start = append(others.Terms, conditional), first.States
	solution, err := s.Solve(c, others)
	if err != nil {
		return energy.Solution{}, err
	}
	energyOf := func(terms ...energy.Term) float64 {
		return (&energy.Problem{Graph: p.Graph, Terms: terms}).Energy(solution.States)
	}
	solution.Energy += energyOf(tables...) - energyOf(conditional)
	solution.LogZ = nil // it would be another problem's
	return solution, nil
}

// conditionalCosts is the node table of what tables over sets would charge if one node alone changed its state.
func conditionalCosts(g *energy.Graph, tables []energy.Term, states []int32) energy.Term {
	const largest = 1e30 // finite, so that it can be taken from the energy again
	costs := make([]float32, g.Offset(g.Nodes))
	for _, t := range tables {
		t.SubtractSetConditionals(costs, g, states)
	}
	for i, score := range costs {
		costs[i] = min(-score, largest)
	}
	return energy.Term{Form: energy.NodeTable, Values: costs}
}
