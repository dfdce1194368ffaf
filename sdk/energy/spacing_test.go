package energy

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/raster"
)

func TestAnEdgeCountsLessTheLongerItIs(t *testing.T) {
	const side = 3
	for _, neighbours := range []int{6, 26} {
		g := &Graph{Frame: raster.WholeVolume(side, side, side), Cell: 1, Neighbours: neighbours}
		g.Spacing = raster.Spacing{X: 0.5, Y: 1, Z: 2}
		g.Edges = LatticeEdges(nil, g.Lattice(), neighbours)
		weights := slices.Repeat([]float32{1}, len(g.Edges))
		g.WeighBySpacing(weights)
		for i, e := range g.Edges {
			x, y, z := float64(e.To%side-e.From%side), float64(e.To/side%side-e.From/side%side), float64(e.To/side/side-e.From/side/side)
			if want := math.Sqrt((x*x + y*y + z*z) / (x*x + 4*y*y + 16*z*z)); math.Abs(float64(weights[i])-want) > 1e-6 {
				t.Fatalf("with %d neighbours, %v weighs %g and not %g", neighbours, e, weights[i], want)
			}
		}
	}
}
