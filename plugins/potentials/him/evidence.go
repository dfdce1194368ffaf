package him

import (
	"fmt"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/parts"
	"github.com/potts/potts/sdk/raster"
)

// Evidence is the potential "template-evidence".
var Evidence = sdk.Potential[evidence]("template-evidence").Doc(`E1 of the Hierarchical Image Model: favours states whose classes a classifier believes.
The score is the mean, over a node's pixels, of the log-probability of the class that the state gives the pixel.`)

// evidence is equation 3:
//
//	ψ₁(a) = 1/|R(a)| · Σ_{r ∈ R(a)} log p(oʳ | x)
type evidence struct {
	PerLevel bool      `default:"true" doc:"whether each level has its own weight"`
	Weights  []float64 `learn:"init=1,min=0" doc:"how much the classifier counts, from the root down"`
}

func (e *evidence) Traits(setup sdk.Setup) sdk.Traits {
	traits := sdk.Traits{MaxInputs: 1, Form: energy.NodeTable, Needs: needs}
	for _, in := range setup.Inputs {
		traits.Scratch += in.BytesPerPixel() // its finite copy
	}
	return traits
}

func (e *evidence) Fit(_ *sdk.Call, data *sdk.Data) error {
	levels, err := levelsOf(data)
	// The levels above the leaves need some evidence to sketch the scene. With much, they
	// would drop small objects, which their templates paint badly.
	e.Weights = startWeights(levels, e.PerLevel, 0.1)
	e.Weights[len(e.Weights)-1] = 1
	return err
}

func (e *evidence) linear(g *energy.Graph, logProbabilities raster.Field) linear {
	finite := parts.Finite(logProbabilities)
	return linear{g, energy.NodeTable, e.Weights, func() scorer {
		pooler := parts.NewPooler(g.Parts, finite)
		return func(node int, scores []float32) {
			sums := pooler.Sums(node)
			for i, state := range g.StatesOf(node) {
				scores[i] = sums.Of(state)
			}
		}
	}}
}

func (e *evidence) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	if err := checkClassifier(g, in[0]); err != nil {
		return energy.Term{}, err
	}
	return e.linear(g, in[0]).term(c), nil
}

func (e *evidence) Backward(c *sdk.Call, g *energy.Graph, in []raster.Field, _, grad energy.Term, into sdk.Gradient[evidence]) error {
	l := e.linear(g, in[0])
	l.backward(c, grad, into.Parameters.Weights)
	if into.Inputs[0].Data == nil {
		return nil
	}
	pooler := parts.NewPooler(g.Parts, into.Inputs[0])
	for node := range g.Nodes {
		if values := grad.Values[g.Offset(node):g.Offset(node+1)]; !allZero(values) {
			pooler.Spread(node, func(sums parts.Sums) {
				for i, state := range g.StatesOf(node) {
					sums.Add(state, -float32(e.Weights[l.weightOf(node)])*values[i])
				}
			})
		}
	}
	return nil
}

func checkClassifier(g *energy.Graph, in raster.Field) error {
	if in.Channels != g.Classes {
		return fmt.Errorf("its input has %d channels for %d classes; name a classifier as its input", in.Channels, g.Classes)
	}
	return nil
}
