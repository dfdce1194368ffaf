// Package prior is the potential that shifts every node toward the rare classes,
// or toward the common ones.
package prior

import (
	"math"
	"slices"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "prior".
var Stage = sdk.Potential[prior]("prior").Doc(`Charges each label balance times the log of its frequency in the training masks.
Smoothing wears rare classes away, and a positive balance makes up for it. At 1 it divides the frequencies
out of a classifier's probabilities; at −1 it multiplies them in.`)

type prior struct {
	Balance float64 `learn:"init=0,min=-1,max=1" doc:"how much rare classes are favoured"`

	LogFrequencies []float32 `state:""` // relative to the commonest class
}

func (*prior) Traits(sdk.Setup) sdk.Traits {
	return sdk.Traits{Volumes: true, NoInputs: true, Form: energy.NodeTable, Needs: []sdk.Property{sdk.LabelStates}}
}

func (s *prior) Fit(_ *sdk.Call, data *sdk.Data) error {
	commonest := slices.Max(data.Train.Labelled)
	s.LogFrequencies = make([]float32, len(data.Train.Labelled))
	for class, pixels := range data.Train.Labelled {
		if pixels > 0 { // a class that never occurs is not favoured
			s.LogFrequencies[class] = float32(math.Log(float64(pixels) / float64(commonest)))
		}
	}
	return nil
}

func (s *prior) Term(c *sdk.Call, g *energy.Graph, _ []raster.Field) (energy.Term, error) {
	term, costs := c.NewTerm(g, energy.NodeTable), make([]float32, g.Classes)
	kernel.Scale(costs, float32(s.Balance), s.LogFrequencies)
	kernel.View(term.Values, g.Nodes, g.Classes).Fill(costs)
	return term, nil
}

func (s *prior) Backward(_ *sdk.Call, g *energy.Graph, _ []raster.Field, _, grad energy.Term, into sdk.Gradient[prior]) error {
	for row := range slices.Chunk(grad.Values, g.Classes) {
		into.Parameters.Balance += float64(kernel.Dot(row, s.LogFrequencies))
	}
	return nil
}
