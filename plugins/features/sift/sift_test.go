package sift

import (
	"math"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestSharesAddUpToTheGradient(t *testing.T) {
	const d = math.Sqrt2 / 2
	directions := [orientations][2]float32{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {d, d}, {-d, d}, {d, -d}, {-d, -d}}
	for angle := 0.0; angle < 2*math.Pi; angle += 0.1 {
		var bins [orientations]float32
		gradient, sum := []float32{float32(math.Cos(angle)), float32(math.Sin(angle))}, make([]float32, 2)
		shareGradients(&gradientRow{bins[:], gradient[:1], gradient[1:]})
		for i, weight := range bins {
			kernel.Axpy(sum, weight, directions[i][:])
			if weight < 0 || weight > 0 && kernel.Dot(gradient, directions[i][:]) < d-1e-6 {
				t.Fatalf("angle %g gave %v", angle, bins)
			}
		}
		stagetest.Near(t, "sum of shares", sum, gradient, 1e-6)
	}
}

func TestRoutinesMatchTheirTwins(t *testing.T) {
	for n := 1; n < 40; n++ {
		slopes := stagetest.Noise(uint64(n), n, 2, 1, 1).Data
		kernel.Mix(slopes, 1, slopes, 0, slopes, -0.5)
		got, want := make([]float32, length*n), make([]float32, length*n)
		shareGradients(&gradientRow{got, slopes[:n], slopes[n:]})
		shareGradientsPortable(&gradientRow{want, slopes[:n], slopes[n:]})
		stagetest.Near(t, "shares", got, want, 0)
		rootShares(&histograms{got, n, 0.1})
		rootSharesPortable(&histograms{want, n, 0.1})
		stagetest.Near(t, "roots", got, want, 1e-6)
	}
}

func TestContrastAndBrightnessDoNotMatter(t *testing.T) {
	image := stagetest.Noise(1, 50, 41, 1, 1)
	stronger := stagetest.Paint(50, 41, 1, 1, func(x, y, _ int) float64 { return 3 + 5*float64(image.Row(y)[x]) })
	h := stagetest.FitOn(t, Stage, `{"floor": 0.000001}`, image)
	stagetest.Near(t, "descriptors", stagetest.Run(t, h, stronger).Data, stagetest.Run(t, h, image).Data, 1e-4)
}

func TestCrossedStripesHaveNothingInCommon(t *testing.T) {
	across := stagetest.Paint(48, 48, 1, 1, func(x, _, _ int) float64 { return math.Sin(float64(x)) })
	down := stagetest.Paint(48, 48, 1, 1, func(_, y, _ int) float64 { return math.Sin(float64(y)) })
	h := stagetest.FitOn(t, Stage, `{"dims": 128, "floor": 0.000001}`, stagetest.Noise(1, 64, 64, 1, 1))
	a, b := stagetest.Run(t, h, across), stagetest.Run(t, h, down)
	difference := a.Vector(78)
	kernel.Axpy(difference, -1, b.Vector(78))
	stagetest.Near(t, "squared distance of orthogonal unit vectors", []float32{kernel.Dot(difference, difference)}, []float32{2}, 1e-3)
}

func BenchmarkSIFT(b *testing.B) {
	for _, options := range []string{`{"bin":3}`, `{"bin":12}`} {
		b.Run(options, func(b *testing.B) { stagetest.Benchmark(b, Stage, options, stagetest.Noise(1, 512, 512, 1, 3)) })
	}
}
