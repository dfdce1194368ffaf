package codebook

import (
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{Options: `{"words": 8}`}) }

func TestHistogramsCountEachKindOfVector(t *testing.T) {
	// One pixel in each 2×2 cell is odd, but the last column of cells is cut short and has none.
	image := stagetest.Paint(9, 8, 1, 1, func(x, y, _ int) float64 { return float64(x & y & 1) })
	out := stagetest.Run(t, stagetest.FitOn(t, Stage, `{"words": 2}`, image, image), image, image)
	for cell := range out.Cells() {
		want := []float32{0.25, 0.75}
		if cell%5 == 4 {
			want = []float32{0, 1}
		}
		for shares := range slices.Chunk(out.Vector(cell), 2) {
			stagetest.Near(t, "shares", slices.Sorted(slices.Values(shares)), want, 1e-6)
		}
	}
}

// Cells of 6 pixels do not divide into vectors of 4, and none starts in the last row.
func TestACellInWhichNoVectorStartsIsEmpty(t *testing.T) {
	coarse, fine := stagetest.Noise(1, 2400, 7, 4, 2), stagetest.Noise(2, 2400, 7, 1, 2)
	out := stagetest.Run(t, stagetest.FitOn(t, Stage, `{"words": 2, "cell": 6}`, coarse, fine), coarse, fine)
	for y, want := range []float32{2 * float32(out.Cols()), 0} {
		stagetest.Near(t, "a row's shares", []float32{kernel.Sum(out.Row(y))}, []float32{want}, 1e-3)
	}
}

func BenchmarkCodebook(b *testing.B) {
	stagetest.Benchmark(b, Stage, "", stagetest.Noise(1, 512, 512, 4, 48))
}
