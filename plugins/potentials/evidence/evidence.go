// Package evidence is the potential that turns a classifier's output into the
// cost of each label at each node: the association potential of a DRF.
package evidence

import (
	"fmt"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "evidence".
var Stage = sdk.Potential[evidence]("evidence").Doc(`Charges each label of a node minus its log-probability under a classifier.
The log-probability is the mean over the node's pixels, so the classifier's cells need not match the graph's.
A classifier that has a backward pass, such as logistic, is learned jointly through this term.`)

type evidence struct {
	Weight float64 `learn:"init=1,min=0" doc:"how much the classifier counts"`
}

// floor stands in for the log of a probability of zero, so that other terms can overrule it.
const floor = -1e4

func (s *evidence) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Volumes: true, MaxInputs: 1, Form: energy.NodeTable, Needs: []sdk.Property{sdk.LabelStates}}
}

func (s *evidence) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	if in[0].Channels != g.Classes {
		return energy.Term{}, fmt.Errorf("its input has %d channels for %d classes; set in to the name of a classifier", in[0].Channels, g.Classes)
	}
	term := c.NewTerm(g, energy.NodeTable)
	pooled := term.Values
	if g.Cell != 0 && !in[0].SameCells(g.Lattice()) { // in place, which spares an array as large as the term
		raster.Field{Lattice: g.Lattice(), Channels: g.Classes, Data: pooled}.AddResampled(in[0], 0)
	} else {
		pooled = g.Pool(in[0])
	}
	kernel.Clamp(term.Values, pooled, floor, -floor)
	kernel.Scale(term.Values, float32(-s.Weight), term.Values)
	return term, nil
}

func (s *evidence) Backward(_ *sdk.Call, g *energy.Graph, in []raster.Field, _, grad energy.Term, into sdk.Gradient[evidence]) error {
	pooled := make([]float32, len(grad.Values))
	kernel.Clamp(pooled, g.Pool(in[0]), floor, -floor)
	for i, logProbability := range pooled {
		into.Parameters.Weight -= float64(grad.Values[i] * logProbability)
	}
	if into.Inputs[0].Data != nil {
		kernel.Scale(pooled, float32(-s.Weight), grad.Values)
		g.Unpool(into.Inputs[0], pooled)
	}
	return nil
}
