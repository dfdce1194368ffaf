package energy

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

// Unpool goes pixel by pixel, so it checks Pool: ⟨Pool(f), w⟩ = ⟨f, Unpool(w)⟩.
func TestPoolingRegionsIsTheTransposeOfUnpooling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(values []float32) []float32 {
		for i := range values {
			values[i] = random.Float32()
		}
		return values
	}
	for _, cell := range []int{1, 3, raster.WholeImage} {
		g := &Graph{Frame: raster.WholeFrame(17, 11), Nodes: 6}
		for pixel := range g.Pixels() {
			g.Regions = append(g.Regions, int32((pixel/5+random.IntN(5)/4)%g.Nodes))
		}
		on := raster.Lattice{Frame: g.Frame, Cell: cell}
		f, back, weights := raster.NewField(on, 9), raster.NewField(on, 9), fill(make([]float32, 9*g.Nodes))
		fill(f.Data)
		g.Unpool(back, weights)
		if got, want := kernel.Dot(g.Pool(f), weights), kernel.Dot(f.Data, back.Data); math.Abs(float64(got-want)) > 1e-4 {
			t.Errorf("cells of %d: got %g, want %g", cell, got, want)
		}
	}
}
