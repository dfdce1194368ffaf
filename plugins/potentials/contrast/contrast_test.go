package contrast

import (
	"math"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestTheScaleComesFromTheData(t *testing.T) {
	frame := raster.WholeFrame(3, 1)
	g := &energy.Graph{
		Frame: frame, Nodes: 3, Classes: 2, Cell: 1, Neighbours: 4, Edges: energy.GridEdges(nil, 3, 1, 4),
		Truth: make([]int32, 3), Weights: make([]float32, 3),
	}
	// One of two edges has all the contrast, so its d²/2s² is 1 at any brightness.
	for step, want := range map[float32]float64{0.001: math.Exp(-1), 4000: math.Exp(-1), 0: 1} {
		image, h := raster.Field{Lattice: g.Lattice(), Channels: 1, Data: []float32{0, 0, step}}, sdktest.New(t, Stage, sdktest.Config{})
		if err := h.Fit([]sdk.Example{{Inputs: []raster.Field{image}, Mask: raster.Mask{Frame: frame, Labels: make([]uint8, 3)}, Graph: g}}, nil); err != nil {
			t.Fatal(err)
		}
		term, err := h.Term(g, image)
		if err != nil || term.Values[0] != 1 || math.Abs(float64(term.Values[1])-want) > 1e-6 {
			t.Errorf("a step of %g gives %v and error %v, want 1 and %g", step, term.Values, err, want)
		}
	}
}
