package evidence

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

func TestRegionsPayTheirMeanAndPassGradientsBack(t *testing.T) {
	frame := raster.WholeFrame(3, 1)
	g := &energy.Graph{Frame: frame, Nodes: 2, Classes: 2, Regions: []int32{0, 0, 1}}
	in := []raster.Field{{Lattice: raster.Lattice{Frame: frame, Cell: 1}, Channels: 2, Data: []float32{-1, -2, -3, -6, 0, float32(math.Inf(-1))}}}
	s := &evidence{Weight: 2}
	term, err := s.Term(&sdk.Call{}, g, in)
	if want := []float32{4, 8, 0, -2 * floor}; err != nil || !slices.Equal(term.Values, want) {
		t.Errorf("got %v and error %v, want %v", term.Values, err, want)
	}
	into := sdk.Gradient[evidence]{Parameters: &evidence{}, Inputs: []raster.Field{raster.NewField(in[0].Lattice, 2)}}
	err = s.Backward(&sdk.Call{}, g, in, term, energy.Term{Values: []float32{1, 3, 5, 0}}, into)
	if err != nil || into.Parameters.Weight != 14 || !slices.Equal(into.Inputs[0].Data, []float32{-1, -3, -1, -3, -10, 0}) {
		t.Errorf("gradients %g and %v, error %v", into.Parameters.Weight, into.Inputs[0].Data, err)
	}
}
