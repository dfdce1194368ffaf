// Package trws is sequential tree-reweighted message passing (Kolmogorov, 2006).
package trws

import (
	"github.com/potts/potts/plugins/solvers/internal/message"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver "trws".
var Stage = sdk.Solver[Solver]("trws").Doc(`Tree-reweighted message passing, for any costs on nodes and edges, and tables over sets.
It also gives a lower bound on the energy. Where the two meet, the labelling is proved to be the best.`)

// Solver holds the options of trws.
type Solver struct {
	Iterations int     `default:"30" min:"1" doc:"the most sweeps over the graph and back"`
	Tolerance  float64 `default:"1e-6" min:"0" doc:"stop once the bound is within this fraction of the energy, or gains less in ten iterations"`
}

// Traits implements [sdk.Describer].
func (Solver) Traits(setup sdk.Setup) sdk.Traits {
	return sdk.Traits{
		Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables, energy.SetTables},
		Offers:  []sdk.Property{sdk.LowerBound},
		Volumes: true,
		Scratch: message.Scratch(message.Reweighted, setup.Classes),
	}
}

// Solve returns the best labelling that it met, and the highest bound.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	return pairwise.ThroughPairs(p, func(pairs *energy.Problem) (energy.Solution, error) {
		return message.Minimise(c, pairs, message.Reweighted, message.Limits(s))
	})
}
