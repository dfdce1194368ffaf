// Package compatibility is the potential that learns which classes may touch.
package compatibility

import (
	"github.com/potts/potts/plugins/potentials/internal/labelmatrix"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "compatibility".
var Stage = sdk.Potential[compatibility]("compatibility").Doc(`Charges an edge a learned cost for the pair of labels that it joins.
The matrix is symmetric and zero for equal labels, so it can learn that cows touch grass but seldom water.
It starts as the Potts matrix. What it learns need not be a metric.`)

type compatibility struct {
	Costs []float64 `learn:"init=1,min=0,prior" doc:"cost of each pair of different classes, in the order (1,0), (2,0), (2,1), (3,0) and so on"`
}

func (s *compatibility) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Volumes: true, NoInputs: true, Form: energy.EdgeWeights, Needs: []sdk.Property{sdk.LabelStates}}
	if low, _ := setup.Bounds("costs"); low < 0 {
		traits.Repels = "set params: {costs: {min: 0}}"
	}
	return traits
}

func (s *compatibility) Fit(c *sdk.Call, _ *sdk.Data) error {
	s.Costs = labelmatrix.Potts(c.Classes)
	return nil
}

func (s *compatibility) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	term := c.NewTerm(g, energy.EdgeWeights)
	for edge := range term.Values {
		term.Values[edge] = 1
	}
	g.WeighBySpacing(term.Values)
	term.Matrix = labelmatrix.New(c, g.Classes, s.Costs)
	return term, nil
}

func (s *compatibility) Backward(_ *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[compatibility]) error {
	labelmatrix.AddGradient(into.Parameters.Costs, g.Classes, grad.Matrix)
	return nil
}
