// Package contrast is the potential that smooths less where the image changes.
package contrast

import (
	"cmp"
	"math"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
)

// Stage is the potential "contrast".
var Stage = sdk.EdgePotential[contrast]("contrast").Doc(`Charges for a label change, less so between nodes that look different.
The cost is base + strength·exp(−sharpness·d²/2s²), where d is the distance between the two nodes' mean inputs, and
s² is the mean of d² over the training images' edges. So the same parameters suit images of any range or contrast.`)

type contrast struct {
	Scale float64 `default:"auto" min:"0" doc:"the typical distance s between neighbours; 0 is auto too"`

	Strength  float64 `learn:"init=1,min=0" doc:"cost of a label change between nodes that look the same, beyond base"`
	Base      float64 `learn:"init=0,min=0" doc:"cost of any label change"`
	Sharpness float64 `learn:"init=1,min=0,log" doc:"how fast a difference lowers the cost"`

	falloff float64 // 1/2s²
}

func (s *contrast) Weight(e sdk.Edge) float64 {
	return s.Base + s.Strength*math.Exp(-s.Sharpness*s.falloff*e.SquaredDistance())
}

func (s *contrast) Prepare() error {
	s.falloff = 0.5 / math.Pow(cmp.Or(s.Scale, 1), 2)
	return nil
}

func (s *contrast) Traits(setup sdk.Setup) (traits sdk.Traits) {
	for _, name := range []string{"strength", "base"} {
		if low, _ := setup.Bounds(name); low < 0 {
			traits.Repels = "set params: {" + name + ": {min: 0}}"
		}
	}
	return traits
}

// sampledImages are enough to find a scale that sharpness then corrects.
const sampledImages = 16

func (s *contrast) Fit(_ *sdk.Call, data *sdk.Data) error {
	if s.Scale > 0 {
		return nil
	}
	var squares, edges float64
	err := data.Train.Examples(sdk.Pass{Images: sampledImages}, func(batch []sdk.Example) error {
		for _, example := range batch {
			edges += float64(len(example.Graph.Edges))
			for _, in := range example.Inputs {
				squares += squaredDistances(example, in)
			}
		}
		return nil
	})
	s.Scale = cmp.Or(math.Sqrt(squares/max(edges, 1)), 1)
	return err
}

// squaredDistances sums d² over an example's edges, for one input.
func squaredDistances(example sdk.Example, in raster.Field) (sum float64) {
	nodes := example.Graph.Pool(in)
	for _, e := range example.Graph.Edges {
		to := nodes[int(e.To)*in.Channels:]
		for channel, from := range nodes[int(e.From)*in.Channels:][:in.Channels] {
			sum += float64((from - to[channel]) * (from - to[channel]))
		}
	}
	return sum
}
