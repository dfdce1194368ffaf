package vote

import (
	"math"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"radii": [1, 2]}`})
}

func TestVotesMatchTheDefinition(t *testing.T) {
	const width, height, radius = 7, 5, 3
	guide, scores := stagetest.Noise(1, width, height, 1, 1), stagetest.Noise(2, width, height, 1, 2)
	kernel.LogSoftmax(scores.Data, scores.Data, 2)
	step := func(a, b float32) float64 { return 1.0/radius + math.Abs(float64(a-b)) }
	want := stagetest.Paint(width, height, 1, 2, func(x, y, class int) float64 {
		var sum, weights float64
		for cell := range guide.Cells() {
			u, v, distance := cell%width, cell/width, 0.0
			for i := min(u, x); i < max(u, x); i++ {
				distance += step(guide.Row(v)[i], guide.Row(v)[i+1])
			}
			for j := min(v, y); j < max(v, y); j++ {
				distance += step(guide.Row(j)[x], guide.Row(j + 1)[x])
			}
			sum += math.Exp(float64(scores.Vector(cell)[class]) - distance)
			weights += math.Exp(-distance)
		}
		return math.Log(sum/weights + floor)
	})
	h := stagetest.FitOn(t, Stage, `{"radii": [3], "contrast": 1}`, guide, scores)
	stagetest.Near(t, "votes", stagetest.Run(t, h, guide, scores).Data, want.Data, 1e-4)
}

func BenchmarkVote(b *testing.B) {
	stagetest.Benchmark(b, Stage, "", stagetest.Noise(1, 512, 512, 1, 1), stagetest.Noise(2, 512, 512, 1, 2))
}
