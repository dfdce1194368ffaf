// Package mincut finds the best labelling of a two-label submodular energy, exactly.
package mincut

import (
	"fmt"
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

// Traits implements [sdk.Describer].
func (Solver) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables},
		Needs:   []sdk.Property{sdk.LabelStates, sdk.TwoLabels, sdk.Submodular},
		Offers:  []sdk.Property{sdk.LowerBound, sdk.BareGrids},
	}
}

// Solve returns the optimum, whose energy is also the bound.
func (Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	if err := maxflow.Fits(p.Graph); err != nil {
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
	if grid, allZero := integerGrid(p, c.Threads); grid != nil {
		err := grid.Cut(c, states)
		return float64(allZero - grid.Gain()), err
	}
	p = withEdges(p)
	costs, err := pairwise.Check(p)
	if err != nil {
		return 0, err
	}
	if least, precise, err := cutRealGrid(c, p, costs, states); precise || err != nil {
		return least, err
	}
	return cutAnyGraph(c, p, states)
}

// binaryPotts reports whether every node has two labels, and the only other terms are Potts weights.
func binaryPotts(p *energy.Problem) bool {
	return p.First == nil && p.Classes == 2 && p.Potts() && len(ofForm(p, energy.Kernel)) == 0
}

func cutAnyGraph(c *sdk.Call, p *energy.Problem, states []int32) (least float64, err error) {
	// Summing terms would round them to float32, so here they are all kept apart.
	apart := pairwise.Gather(&energy.Problem{Graph: p.Graph, Terms: ofForm(p, energy.EdgeTables, energy.Kernel)})
	apart.Potts, apart.Matrices = nil, ofForm(p, energy.EdgeWeights)
	if err := apart.RefuseKernels("mincut"); err != nil {
		return 0, err
	}
	if most := apart.MostStates(); most > 2 {
		return 0, fmt.Errorf("mincut needs two labels, and this problem has %d; use expansion or trws", most)
	}
	binary := maxflow.NewBinary(p.Graph)
	addNodes(binary, p)
	if err := setEdges(binary, apart, binaryPotts(p)); err != nil {
		return 0, err
	}
	err = binary.Minimise(c, states)
	return p.Energy(states), err
}

// withEdges lists the edges of a bare grid.
func withEdges(p *energy.Problem) *energy.Problem {
	if p.Cell == 0 || p.Edges != nil {
		return p
	}
	g := *p.Graph
	g.Edges = energy.GridEdges(pages.Make[energy.Edge](g.Nodes * g.Neighbours / 2)[:0], g.Lattice().Cols(), g.Lattice().Rows(), g.Neighbours)
	return &energy.Problem{Graph: &g, Terms: p.Terms}
}

func ofForm(p *energy.Problem, forms ...energy.Form) []energy.Term {
	return slices.DeleteFunc(slices.Clone(p.Terms), func(t energy.Term) bool { return !slices.Contains(forms, t.Form) })
}

// addNodes gives a node that has only one state that state's cost for both labels. So does setEdges.
func addNodes(b *maxflow.Binary, p *energy.Problem) {
	for _, t := range ofForm(p, energy.NodeTable) {
		for node := range p.Nodes {
			b.AddNode(node, float64(t.Values[p.Offset(node)]), float64(t.Values[p.Offset(node+1)-1]))
		}
	}
}

func setEdges(b *maxflow.Binary, m *pairwise.Model, potts bool) error {
	for i, e := range m.Edges {
		if potts {
			if weight := total(m.Matrices, i); weight >= 0 {
				b.SetPotts(i, weight)
				continue
			}
		}
		from, to := int32(m.States(int(e.From))-1), int32(m.States(int(e.To))-1)
		e00, e01, e10, e11 := m.Cost(i, 0, 0), m.Cost(i, 0, to), m.Cost(i, from, 0), m.Cost(i, from, to)
		if b.SetEdge(i, e00, e01, e10, e11) > rounding(e00, e01, e10, e11) {
			return fmt.Errorf("mincut needs submodular terms, but on the edge between nodes %d and %d "+
				"equal labels cost more (%.7g + %.7g) than unequal ones (%.7g + %.7g); use trws, bp or expansion",
				e.From, e.To, e00, e11, e01, e10)
		}
	}
	return nil
}

// rounding is how far from submodular a table may be only because it was stored as float32.
func rounding(costs ...float64) float64 {
	var sum float64
	for _, cost := range costs {
		if !math.IsInf(cost, 0) {
			sum += math.Abs(cost)
		}
	}
	return sum * 0x1p-24
}
