package labelset

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/energy"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestSquaresConform(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"region": 32}`})
}

// energyOf labels a grid of 8-pixel cells by their place in the image.
func energyOf(t *testing.T, s labelSet, frame raster.Frame, label func(x, y int) int32) float64 {
	t.Helper()
	g := &energy.Graph{Frame: frame, Classes: 3, Cell: 8}
	g.Nodes = g.Lattice().Cells()
	term, err := s.Term(&sdk.Call{}, g, nil)
	if err != nil {
		t.Fatal(err)
	}
	var states []int32
	for node := range g.Nodes {
		states = append(states, label(frame.X+8*(node%g.Lattice().Cols()), frame.Y+8*(node/g.Lattice().Cols())))
	}
	return (&energy.Problem{Graph: g, Terms: []energy.Term{term}}).Energy(states)
}

func TestCostsAreForEachNodeOfTheImageOrSquare(t *testing.T) {
	whole := raster.WholeFrame(80, 32) // two squares of 16 nodes, and one of 8
	left, right := whole, whole
	left.Width, right.X, right.Width = 32, 32, 48
	label := func(x, _ int) int32 { return int32(x / 72 * 2) }
	image, squares := labelSet{Cost: 1, Pairs: []float64{100, 10, 100}}, labelSet{Region: 32, Cost: 1, Pairs: []float64{100, 10, 100}}
	got := []float64{
		energyOf(t, image, whole, label), energyOf(t, image, right, label),
		energyOf(t, squares, whole, label), energyOf(t, squares, left, label) + energyOf(t, squares, right, label),
	}
	if want := []float64{40 * 12, 0, 32 + 8*12, 32 + 8*12}; !slices.Equal(got, want) {
		t.Errorf("the image, a tile of it, its squares and its tiles' squares cost %v, want %v", got, want)
	}
}

func TestPairsStartFromCounts(t *testing.T) {
	image := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(2, 1), Cell: 1}, 3)
	var examples []sdk.Example
	for i, labels := range [][]uint8{{0, 1}, {1, 0}, {0, 2}, {2, raster.Ignored}, {0, 0}} {
		examples = append(examples, sdk.Example{Name: string(rune('a' + i)), Inputs: []raster.Field{image}, Mask: raster.Mask{Frame: image.Frame, Labels: labels}})
	}
	h := sdktest.New(t, Stage, sdktest.Config{Classes: 3, Options: `{"cooccurrence": 2}`})
	if err := h.Fit(examples, nil); err != nil {
		t.Fatal(err)
	}
	term, err := h.Term(&energy.Graph{Frame: image.Frame, Nodes: 2, Classes: 3, Cell: 1, Neighbours: 4, Edges: []energy.Edge{{From: 0, To: 1}}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{0, 0, 2 * math.Log(2.1/1.1), 0, 0, 2 * math.Log(2.1/0.1), 0, 0, 0} {
		if math.Abs(float64(term.Matrix[i])-want) > 1e-6 {
			t.Errorf("entry %d is %v, want %v", i, term.Matrix[i], want)
		}
	}
}
