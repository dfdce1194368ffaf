package dense

import (
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

func TestPointsArePositionsAndMeansOverWidths(t *testing.T) {
	tile := raster.Frame{X: 8, Y: 4, Width: 4, Height: 2, ImageWidth: 20, ImageHeight: 20}
	image := raster.Field{Lattice: raster.Lattice{Frame: tile, Cell: 1}, Channels: 1, Data: []float32{0, 1, 2, 2, 1, 2, 4, 4}}
	grid := &energy.Graph{Frame: tile, Nodes: 2, Cell: 2}
	rows := &energy.Graph{Frame: tile, Nodes: 2, Regions: []int32{0, 0, 0, 0, 1, 1, 1, 1}}
	for _, c := range []struct {
		graph  *energy.Graph
		colour bool
		want   []float32
	}{
		{grid, true, []float32{4.5, 2.5, 2, 5.5, 2.5, 6}},
		{grid, false, []float32{4.5, 2.5, 5.5, 2.5}},
		{rows, true, []float32{5, 2.25, 2.5, 5, 2.75, 5.5}},
	} {
		s := dense{Colour: c.colour, Weight: 7, Distance: 2, Difference: 0.5}
		term, err := s.Term(&sdk.Call{}, c.graph, []raster.Field{image})
		if err != nil || !slices.Equal(term.Points, c.want) || term.Dims != len(c.want)/2 || !slices.Equal(term.Values, []float32{7}) {
			t.Errorf("got %+v, %v; want points %v", term, err, c.want)
		}
	}
}
