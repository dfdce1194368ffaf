package grid

import (
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
)

func TestCellsTakeTheirCommonestClass(t *testing.T) {
	const x = raster.Ignored
	mask := raster.Mask{Frame: raster.WholeFrame(3, 3), Labels: []uint8{
		1, 1, x,
		1, 0, x,
		x, 0, 1,
	}}
	g, err := (&grid{Cell: 2, Neighbours: 8}).Build(&sdk.Call{Classes: 2, Frame: mask.Frame}, nil, &mask)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(g.Truth, []int32{1, energy.Unknown, 0, 1}) || !slices.Equal(g.Weights, []float32{0.75, 0, 0.5, 1}) || len(g.Edges) != 6 {
		t.Errorf("truth %v, weights %v, edges %v", g.Truth, g.Weights, g.Edges)
	}
}

func TestABudgetCoarsensOnlyForManyClasses(t *testing.T) {
	for _, test := range []struct{ classes, side, cell int }{{6, 100, 1}, {2, 1100, 1}, {21, 100, 2}, {21, 1100, 4}, {100, 100, 8}} {
		g, err := (&grid{Cell: 1, Budget: 6, Neighbours: 4}).Build(&sdk.Call{Classes: test.classes, Frame: raster.WholeFrame(test.side, test.side)}, nil, nil)
		if err != nil || g.Cell != test.cell {
			t.Errorf("%+v: got cells of %d, and %v", test, g.Cell, err)
		}
	}
}

func TestSixNeighboursAreRefused(t *testing.T) {
	if (&grid{Cell: 1, Neighbours: 6}).Prepare() == nil {
		t.Error("got no error")
	}
}
