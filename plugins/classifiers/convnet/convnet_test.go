package convnet

import (
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"widths": [8, 8, 8], "steps": 12, "side": 16, "batch": 3}`})
}

func benchmarkExample() sdk.Example {
	random := rand.New(rand.NewPCG(1, 2))
	return stagetest.Example(func(_, _ int) int { return random.IntN(2) }, stagetest.Noise(1, 512, 512, 1, 3))
}

func BenchmarkTraining(b *testing.B) {
	const pixels = 100 * 8 * 64 * 64
	example := benchmarkExample()
	for b.Loop() {
		stagetest.Fit(b, Stage, `{"steps": 100, "batch": 8, "side": 64, "cell": 1}`, example)
	}
	b.ReportMetric(float64(b.N*pixels)/1e6/b.Elapsed().Seconds(), "megapixels/s")
}

func BenchmarkPrediction(b *testing.B) {
	stagetest.Benchmark(b, Stage, `{"steps": 1, "cell": 1}`, benchmarkExample().Inputs...)
}
