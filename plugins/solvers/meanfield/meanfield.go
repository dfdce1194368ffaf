// Package meanfield approximates a random field by independent nodes. With
// Gaussian kernel terms it is the dense CRF of Krähenbühl and Koltun (2011).
package meanfield

import (
	"errors"
	"math"

	"github.com/potts/potts/plugins/internal/pages"
	"github.com/potts/potts/plugins/solvers/internal/lanes"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/plugins/solvers/internal/sets"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver "meanfield".
var Stage = sdk.Solver[Solver]("meanfield").Doc(`Mean-field inference, the solver for Gaussian kernels over all pairs of nodes.
It takes terms on nodes and edges, label costs and robust Potts terms beside them, estimates marginals, and gives each node its most probable label.
On more than 768 nodes a kernel's sums, and so its energy, are a fast filter's approximation.
The learner likelihood passes its gradients back through the iterations.`)

// Solver holds the options of meanfield.
type Solver struct {
	Iterations  int     `default:"5" min:"1" doc:"how often every node is updated"`
	Temperature float64 `default:"1" min:"1e-6" max:"1e6" doc:"it takes P ∝ exp(−energy / temperature)"`
}

// Traits implements [sdk.Describer].
func (Solver) Traits(setup sdk.Setup) sdk.Traits {
	const rowsBytes = 2 * 4 // for each label: its probability, and its cost apart from the edges
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables, energy.Kernel, energy.SetLabels, energy.SetPotts},
		Needs:   []sdk.Property{sdk.LabelStates},
		Offers:  []sdk.Property{sdk.NodeMarginals, sdk.EdgeMarginals},
		Volumes: true,
		Scratch: float64(pairwise.ModelBytes + pairwise.AdjacencyBytes + pairwise.StatesBytes + rowsBytes*lanes.Width(setup.Classes)),
	}
}

// Solve runs a fixed number of iterations, from the problem's start or else from
// the node tables alone. With marginals it gives the variational lower bound on LogZ.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	if sets.Any(p) {
		return s.solveSets(c, p)
	}
	m, err := modelOf(c, p)
	if err != nil {
		return energy.Solution{}, err
	}
	arena := pages.Borrow()
	defer arena.Release()
	f, err := newField(c.Threads, arena, m, float32(s.Temperature))
	if err != nil {
		return energy.Solution{}, err
	}
	f.start(p.Start)
	for i := range s.Iterations {
		if err := c.Err(); err != nil {
			return energy.Solution{}, err
		}
		f.iterate(i+1 < s.Iterations || p.Want != energy.WantLabels)
	}
	solution := energy.Solution{Iterations: s.Iterations, States: f.labels()}
	if p.Want >= energy.WantNodeMarginals {
		solution.Marginals = sdk.Make[float32](c, len(m.Unary))
		if p.Want >= energy.WantEdgeMarginals {
			solution.EdgeMarginals = sdk.Make[float32](c, m.MarginalOffset(len(m.Edges)))
		}
		logZ := -(f.nodeFreeEnergy(solution.Marginals) + f.edgeEnergy(solution.EdgeMarginals) + f.kernelEnergy()) / s.Temperature
		if !math.IsInf(logZ, 0) {
			solution.LogZ = &logZ
		}
	}
	solution.Energy = p.Energy(solution.States) + f.finish(solution.States)
	return solution, nil
}

// modelOf checks a problem and gathers its terms.
func modelOf(c *sdk.Call, p *energy.Problem) (*pairwise.Model, error) {
	if p.First != nil {
		return nil, errors.New("meanfield needs the same labels at every node; use bp or trws")
	}
	m, err := pairwise.New(p)
	if err == nil && p.Start != nil {
		_, err = m.Starting(c.Threads, p.Start)
	}
	return m, err
}
