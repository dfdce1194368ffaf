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
