package dense

import (
	"github.com/potts/potts/plugins/potentials/internal/labelmatrix"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

// CompatibilityStage is the potential "dense-compatibility".
var CompatibilityStage = sdk.Potential[compatibility]("dense-compatibility").Doc(`The kernel of dense, times a learned cost for each pair of different labels.
So it can learn that a road may run beside a field of much the same colour, but that water seldom does. It starts as dense does.
It needs the solver meanfield, and the learner likelihood to tell the pairs apart.`)

type compatibility struct {
	Colour bool `default:"true" doc:"whether the inputs count; if not, the kernel is on position alone"`

	Weight     float64   `learn:"init=2,min=0" doc:"multiplies all the costs"`
	Distance   float64   `learn:"init=8,min=0.25,log" doc:"the kernel's width in position, in pixels"`
	Difference float64   `learn:"init=0.15,min=0.001,log" doc:"the kernel's width in the inputs' values; an image's run from 0 to 1"`
	Costs      []float64 `learn:"init=1,min=0,prior" doc:"cost of each pair of different classes, in the order (1,0), (2,0), (2,1), (3,0) and so on"`
}

func (s *compatibility) kernel() *dense {
	return &dense{Colour: s.Colour, Weight: s.Weight, Distance: s.Distance, Difference: s.Difference}
}

func (s *compatibility) Traits(setup sdk.Setup) sdk.Traits { return s.kernel().Traits(setup) }

func (s *compatibility) Fit(c *sdk.Call, _ *sdk.Data) error {
	s.Costs = labelmatrix.Potts(c.Classes)
	return nil
}

func (s *compatibility) Term(c *sdk.Call, g *energy.Graph, in []raster.Field) (energy.Term, error) {
	term, err := s.kernel().Term(c, g, in)
	term.Matrix = labelmatrix.New(c, g.Classes, s.Costs)
	return term, err
}

func (s *compatibility) Backward(c *sdk.Call, g *energy.Graph, in []raster.Field, out, grad energy.Term, into sdk.Gradient[compatibility]) error {
	var forKernel dense
	err := s.kernel().Backward(c, g, in, out, grad, sdk.Gradient[dense]{Parameters: &forKernel, Inputs: into.Inputs})
	into.Parameters.Weight += forKernel.Weight
	into.Parameters.Distance += forKernel.Distance
	into.Parameters.Difference += forKernel.Difference
	labelmatrix.AddGradient(into.Parameters.Costs, g.Classes, grad.Matrix)
	return err
}
