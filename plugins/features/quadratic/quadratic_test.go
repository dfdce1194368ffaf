package quadratic

import (
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/raster"
)

func TestProductsOfStandardisedChannels(t *testing.T) {
	s := quadratic{fit.Scaler{Mean: []float32{1, 0, 10}, Scale: []float32{1, 3, 0.5}}}
	in := raster.Field{Lattice: raster.Lattice{Frame: raster.WholeFrame(1, 1), Cell: 1}, Channels: 3, Data: []float32{3, 1, 0}}
	out, err := s.Extract(&sdk.Call{}, []raster.Field{in})
	if want := []float32{2, 3, -5, 4, 6, -10, 9, -15, 25}; err != nil || !slices.Equal(out.Data, want) {
		t.Errorf("got %v and error %v, want %v", out.Data, err, want)
	}
}
