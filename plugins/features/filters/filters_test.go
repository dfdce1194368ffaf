package filters

import (
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestResponsesToASaddle(t *testing.T) {
	const sigma, gain = 2, 4 // each derivative is multiplied by twice the scale
	saddle := stagetest.Paint(81, 81, 1, 1, func(x, y, _ int) float64 {
		u, v := float64(x-40), float64(y-40)
		return 1 + 0.3*u - 0.4*v + 0.01*u*v
	})
	out := stagetest.Run(t, stagetest.FitOn(t, Stage, `{"scales": [2], "cell": 1}`, saddle), saddle)
	got, twist := out.Vector(40*81+40), float32(0.01*gain*gain)
	stagetest.Near(t, "derivatives", got[:8], []float32{1, 0.5 * gain, twist, -twist, 0.3 * gain, -0.4 * gain, 0, twist}, 1e-4)
	stagetest.Near(t, "roots of the structure tensor", got[8:10], []float32{1, 0.02 * sigma}, 0.02)
}

func TestTheLatticeFollowsTheMasks(t *testing.T) {
	image := stagetest.Noise(1, 128, 40, 1, 1)
	for want, label := range map[int]func(x, y int) int{
		1: func(x, _ int) int { return x / 3 % 2 },
		2: func(x, _ int) int { return x / 6 % 2 },
		4: func(x, _ int) int { return x / 64 },
	} {
		if got := stagetest.Run(t, stagetest.Fit(t, Stage, "", stagetest.Example(label, image)), image).Cell; got != want {
			t.Errorf("cells of %d, want %d", got, want)
		}
	}
}

func TestOneThinClassAmongManyWideOnesKeepsEveryPixel(t *testing.T) {
	const classes = 30
	image := stagetest.Noise(1, 16*classes, 160, 1, 1)
	for want, thinColumn := range map[int]int{1: 41, 4: -1} {
		h := sdktest.New(t, Stage, sdktest.Config{Classes: classes})
		example := stagetest.Example(func(x, _ int) int {
			if x == thinColumn {
				return classes - 1
			}
			return min(x/16, classes-2)
		}, image)
		if err := h.Fit([]sdk.Example{example}, nil); err != nil {
			t.Fatal(err)
		}
		if got := stagetest.Run(t, h, image).Cell; got != want {
			t.Errorf("cells of %d, want %d", got, want)
		}
	}
}

func BenchmarkFilters(b *testing.B) {
	b.Run("grey", func(b *testing.B) { stagetest.Benchmark(b, Stage, `{"cell":1}`, stagetest.Noise(1, 512, 512, 1, 1)) })
	b.Run("colour", func(b *testing.B) { stagetest.Benchmark(b, Stage, `{"cell":4}`, stagetest.Noise(1, 512, 512, 1, 3)) })
}
