package energy

import (
	"reflect"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

func TestNodesAreGroupedByTheirMiddles(t *testing.T) {
	frame := raster.WholeFrame(7, 2)
	grid := &Graph{Frame: frame, Nodes: 3, Cell: 3}
	regions := &Graph{Frame: frame, Nodes: 3, Regions: []int32{0, 0, 0, 1, 2, 2, 2, 0, 0, 0, 1, 1, 1, 2}}
	groups := []int32{1, 3, 1, 1, 0, 3, 3} // of each column; the middles are in 1, 4 and 5 or 6
	for _, g := range []*Graph{grid, regions} {
		got := g.Group(4, func(x, _ int) int32 { return groups[x] })
		if want := (&Sets{First: []int32{0, 1, 3}, Nodes: []int32{1, 0, 2}}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
