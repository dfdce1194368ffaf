package colour

import (
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestBinsHoldTheMeanAndTheDeviation(t *testing.T) {
	chequer := stagetest.Paint(40, 40, 1, 1, func(x, y, _ int) float64 { return 5 + 3*float64(1-(x+y)%2*2) })
	black := stagetest.Paint(40, 40, 1, 1, func(_, _, _ int) float64 { return 0 })
	h := stagetest.FitOn(t, Stage, "", stagetest.Noise(1, 64, 64, 1, 1)) // all 32 axes are kept, and so are distances
	a, b := stagetest.Run(t, h, chequer), stagetest.Run(t, h, black)
	kernel.Axpy(a.Data, -1, b.Data)
	for cell := range a.Cells() {
		stagetest.Near(t, "squared distance", []float32{kernel.Dot(a.Vector(cell), a.Vector(cell))}, []float32{16 * (5*5 + 6*6)}, 2)
	}
}

func BenchmarkColour(b *testing.B) {
	stagetest.Benchmark(b, Stage, "", stagetest.Noise(1, 512, 512, 1, 3))
}
