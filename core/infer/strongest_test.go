package infer

import (
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

func TestStrongestEqualsInterpolatingEveryPixel(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for cell := 1; cell < 8; cell++ {
		coarse := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(61, 47), Cell: 20}, 3)
		for i := range coarse.Data {
			coarse.Data[i] = random.Float32()
		}
		field := coarse.Resample(cell)
		pixels := field.Resample(1)
		for pixel, label := range strongest(field).Labels {
			if want := kernel.ArgMax(pixels.Vector(pixel)); int(label) != want {
				t.Fatalf("cells of %d: pixel %d is %d, want %d", cell, pixel, label, want)
			}
		}
	}
}
