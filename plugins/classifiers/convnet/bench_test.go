package convnet

import (
	"runtime"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/sdktest"
)

// BenchmarkNetwork trains and runs the network that internal/bench/convnet.py builds in PyTorch.
func BenchmarkNetwork(b *testing.B) {
	const (
		options = `{"widths": [16, 32, 32, 48, 64], "steps": 300, "batch": 4, "side": 64, "cell": 1}`
		trained = 300 * 4 * 64 * 64
		side    = 512
	)
	image := stagetest.Noise(1, side, side, 1, 3)
	examples := []sdk.Example{stagetest.Example(func(x, y int) int { return (x/9 + y/9) % 2 }, image)}
	h := sdktest.New(b, Stage, sdktest.Config{Options: options})
	h.Threads = runtime.GOMAXPROCS(0)
	rate := func(name string, pixels int, work func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := work(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*pixels)/1e6/b.Elapsed().Seconds(), "megapixels/s")
		})
	}
	rate("training", trained, func() error { return h.Fit(examples, nil) })
	rate("prediction", side*side, func() error {
		_, err := h.Field(image)
		return err
	})
}
