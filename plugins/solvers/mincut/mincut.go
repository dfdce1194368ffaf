// Package mincut finds the best labelling of a two-label submodular energy, exactly.
package mincut

import (
	"cmp"
	"math"
	"slices"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/maxflow"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver mincut.
var Stage = sdk.Solver[Solver]("mincut").Doc("Finds the best labelling of a two-label energy exactly, by a minimum cut. " +
	"No edge may favour unequal labels.")

// A Solver takes any graph. Of equally good labellings, it returns the one with the fewest 1s.
type Solver struct{}

// edgeListBytes is the memory of a grid's two edges for each node.
const edgeListBytes = 16

// Traits implements [sdk.Describer].
func (Solver) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables},
		Needs:   []sdk.Property{sdk.LabelStates, sdk.TwoLabels, sdk.Submodular},
		Offers:  []sdk.Property{sdk.LowerBound, sdk.BareGrids},
		Volumes: true,
		Scratch: maxflow.BinaryBytes + edgeListBytes,
	}
}

// Solve returns the optimum, whose energy is also the bound.
func (Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	if err := cmp.Or(pairwise.CheckForms(p), maxflow.Fits(p.Graph)); err != nil {
		return energy.Solution{}, err
	}
	states := sdk.Make[int32](c, p.Nodes)
	least, err := minimise(c, p, states)
	if err != nil {
		return energy.Solution{}, err
	}
	if math.IsInf(least, 1) {
		return energy.Solution{}, pairwise.ErrForbidden
	}
	return energy.Solution{States: states, Energy: least, Bound: &least, Iterations: 1, Converged: true}, nil
}

// minimise takes the leanest of three ways that is exact for the problem.
func minimise(c *sdk.Call, p *energy.Problem, states []int32) (least float64, err error) {
	least, whole, err := cutIntegerGrid(c, p, states)
	if whole {
		return least, err
	}
	p = withEdges(p)
	costs, err := pairwise.Check(p)
	if err != nil {
		return 0, err
	}
	if least, precise, err := cutPotts(c, p, costs, states); precise || err != nil {
		return least, err
	}
	return cutAnyGraph(c, p, states)
}

// binaryPotts reports whether every node has two labels, and the only other terms are Potts weights.
func binaryPotts(p *energy.Problem) bool {
	return p.First == nil && p.Classes == 2 && p.Potts() && len(ofForm(p, energy.Kernel)) == 0
}

// withEdges lists the edges of a bare grid.
func withEdges(p *energy.Problem) *energy.Problem {
	if p.Cell == 0 || p.Edges != nil {
		return p
	}
	g := *p.Graph
	g.Edges = energy.LatticeEdges(pages.Make[energy.Edge](g.Nodes * g.Neighbours / 2)[:0], g.Lattice(), g.Neighbours)
	return &energy.Problem{Graph: &g, Terms: p.Terms}
}

func ofForm(p *energy.Problem, forms ...energy.Form) []energy.Term {
	return slices.DeleteFunc(slices.Clone(p.Terms), func(t energy.Term) bool { return !slices.Contains(forms, t.Form) })
}

func valuesOf(p *energy.Problem, form energy.Form) (values [][]float32) {
	for _, t := range ofForm(p, form) {
		values = append(values, t.Values)
	}
	return values
}

// total sums one value of several terms.
func total(terms [][]float32, i int) (sum float64) {
	for _, values := range terms {
		sum += float64(values[i])
	}
	return sum
}
