package pool

import (
	"math"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestMeansMatchTheDefinition(t *testing.T) {
	in := stagetest.Noise(1, 23, 17, 1, 1)
	want := stagetest.Paint(23, 17, 1, 1, func(x, y, _ int) float64 {
		var window []float32
		for v := max(y-2, 0); v < min(y+3, 17); v++ {
			window = append(window, in.Row(v)[max(x-2, 0):min(x+3, 23)]...)
		}
		return math.Sqrt(float64(kernel.Sum(window)) / float64(len(window)))
	})
	stagetest.Near(t, "means", stagetest.Run(t, stagetest.FitOn(t, Stage, `{"radius": 2.5}`, in), in).Data, want.Data, 1e-5)
}

func TestRegionConforms(t *testing.T) {
	sdktest.Check(t, RegionStage, sdktest.Config{Options: `{"radius": 1}`})
}

func TestRegionMeansMatchTheDefinition(t *testing.T) {
	const width, height, radius = 7, 5, 3
	guide, in := stagetest.Noise(1, width, height, 1, 1), stagetest.Noise(2, width, height, 1, 2)
	step := func(a, b float32) float64 { return 1.0/radius + math.Abs(float64(a-b))/0.5 }
	want := stagetest.Paint(width, height, 1, 2, func(x, y, channel int) float64 {
		var sum, weights float64
		for cell := range guide.Cells() {
			u, v, distance := cell%width, cell/width, 0.0
			for j := min(v, y); j < max(v, y); j++ {
				distance += step(guide.Row(j)[u], guide.Row(j + 1)[u])
			}
			for i := min(u, x); i < max(u, x); i++ {
				distance += step(guide.Row(y)[i], guide.Row(y)[i+1])
			}
			sum += float64(in.Vector(cell)[channel]) * math.Exp(-distance)
			weights += math.Exp(-distance)
		}
		return sum / weights
	})
	h := stagetest.FitOn(t, RegionStage, `{"radius": 3, "contrast": 0.5, "root": false}`, in, guide)
	stagetest.Near(t, "means", stagetest.Run(t, h, in, guide).Data, want.Data, 1e-5)
}
