// Package ising is the potential that charges every label change alike.
package ising

import (
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "ising".
var Stage = sdk.Potential[ising]("ising").Doc(`Charges the same for every edge whose nodes have different labels.
The energy is −β·xᵢxⱼ, where xᵢxⱼ is +1 for equal labels and −1 for others, so a label change costs 2β.
With more than two classes it is the Potts model.`)

type ising struct {
	Beta float64 `learn:"init=0,min=0" doc:"strength of the smoothing"`
}

func (s *ising) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{Volumes: true, NoInputs: true, Form: energy.EdgeWeights, Needs: []sdk.Property{sdk.LabelStates}}
	if low, _ := setup.Bounds("beta"); low < 0 {
		traits.Repels = "set params: {beta: {min: 0}}"
	}
	return traits
}

func (s *ising) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	term := c.NewTerm(g, energy.EdgeWeights)
	for edge := range term.Values {
		term.Values[edge] = float32(2 * s.Beta)
	}
	g.WeighBySpacing(term.Values)
	return term, nil
}

func (s *ising) Backward(_ *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[ising]) error {
	slopes := slices.Clone(grad.Values)
	g.WeighBySpacing(slopes)
	for _, slope := range slopes {
		into.Parameters.Beta += 2 * float64(slope)
	}
	return nil
}
