// Package bp is loopy belief propagation, with messages sent in sequence.
package bp

import (
	"errors"

	"github.com/potts/potts/plugins/solvers/internal/message"
	"github.com/potts/potts/plugins/solvers/internal/pairwise"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
)

// Stage is the solver "bp".
var Stage = sdk.Solver[Solver]("bp").Doc(`Loopy belief propagation, for any costs on nodes and edges, and tables over sets.
By sum-product it estimates marginals and log Z, and gives each node its most probable label (MPM).
By max-product it looks for the labelling of least energy. Both are exact on a graph without cycles, once they converge.`)

const maxProduct = "max-product"

// Solver holds the options of bp.
type Solver struct {
	Mode        string  `default:"sum-product" choices:"sum-product,max-product" doc:"whether to estimate marginals or to lower the energy"`
	Iterations  int     `default:"30" min:"1" doc:"the most sweeps over the graph and back"`
	Tolerance   float64 `default:"1e-4" min:"0" doc:"stop once no message changes by more than this fraction; for max-product, the beliefs' total in ten iterations"`
	Damping     float64 `default:"0" min:"0" max:"0.99" doc:"how much of its old value a sum-product message keeps; try 0.5 if messages oscillate"`
	Temperature float64 `default:"1" min:"1e-6" doc:"sum-product takes P ∝ exp(−energy / temperature)"`
}

// Prepare implements [sdk.Preparer].
func (s Solver) Prepare() error {
	if s.Mode == maxProduct && s.Damping != 0 {
		return errors.New("damping is for sum-product only; if max-product oscillates, use trws")
	}
	return nil
}

// Traits implements [sdk.Describer].
func (s Solver) Traits(setup sdk.Setup) sdk.Traits {
	t := sdk.Traits{Accepts: []energy.Form{energy.NodeTable, energy.EdgeWeights, energy.EdgeTables, energy.SetTables}, Volumes: true}
	t.Scratch = message.Scratch(message.MinSum, setup.Classes)
	if s.Mode != maxProduct {
		// Beside the messages, it holds the marginals, and the node costs and edge weights over the temperature.
		t.Scratch = message.Scratch(message.SumProduct, setup.Classes) + float64(8*setup.Classes+2*pairwise.ModelBytes)
		t.Offers = []sdk.Property{sdk.NodeMarginals, sdk.EdgeMarginals}
	}
	return t
}

// Solve passes messages until they settle.
func (s Solver) Solve(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	return pairwise.ThroughPairs(p, func(pairs *energy.Problem) (energy.Solution, error) { return s.solvePairs(c, pairs) })
}

func (s Solver) solvePairs(c *sdk.Call, p *energy.Problem) (energy.Solution, error) {
	limits := message.Limits{Iterations: s.Iterations, Tolerance: s.Tolerance}
	if s.Mode == maxProduct {
		if p.Want != energy.WantLabels {
			return energy.Solution{}, errors.New("max-product gives no marginals; set mode: sum-product")
		}
		return message.Minimise(c, p, message.MinSum, limits)
	}
	solution, err := message.Marginalise(c, pairwise.Tempered(p, s.Temperature), nil, s.Damping, limits)
	if err != nil {
		return energy.Solution{}, err
	}
	solution.Energy = p.Energy(solution.States)
	return solution, nil
}
