// Package stagetest makes small fields for the bundled stages' tests, and fits stages on them.
package stagetest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// Paint returns a field over a whole image whose values are given by column, row and channel.
func Paint(width, height, cell, channels int, value func(x, y, channel int) float64) raster.Field {
	f := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(width, height), Cell: cell}, channels)
	for i := range f.Data {
		f.Data[i] = float32(value(i/channels%f.Cols(), i/channels/f.Cols(), i%channels))
	}
	return f
}

// Noise returns a field of values drawn evenly from 0 to 1.
func Noise(seed uint64, width, height, cell, channels int) raster.Field {
	random := rand.New(rand.NewPCG(seed, 0))
	return Paint(width, height, cell, channels, func(_, _, _ int) float64 { return random.Float64() })
}

// Example labels the inputs' pixels.
func Example(label func(x, y int) int, inputs ...raster.Field) sdk.Example {
	mask := raster.Mask{Frame: inputs[0].Frame, Labels: make([]uint8, inputs[0].Pixels())}
	for i := range mask.Labels {
		mask.Labels[i] = uint8(label(i%mask.Width, i/mask.Width))
	}
	return sdk.Example{Inputs: inputs, Mask: mask}
}

// Fit returns a stage fitted on the examples, with two classes.
func Fit(t testing.TB, stage sdk.Stage, options string, examples ...sdk.Example) *sdktest.Harness {
	t.Helper()
	h := sdktest.New(t, stage, sdktest.Config{Options: options})
	if err := h.Fit(examples, nil); err != nil {
		t.Fatal(err)
	}
	return h
}

// FitOn is [Fit] on one example whose pixels are all of the first class.
func FitOn(t testing.TB, stage sdk.Stage, options string, inputs ...raster.Field) *sdktest.Harness {
	t.Helper()
	return Fit(t, stage, options, Example(func(_, _ int) int { return 0 }, inputs...))
}

// Run returns a stage's output.
func Run(t testing.TB, h *sdktest.Harness, inputs ...raster.Field) raster.Field {
	t.Helper()
	out, err := h.Field(inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// Near ends the test unless the values agree.
func Near(t testing.TB, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s: value %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}

// Benchmark times a stage on one thread, on the inputs that it is fitted on.
func Benchmark(b *testing.B, stage sdk.Stage, options string, inputs ...raster.Field) {
	h := FitOn(b, stage, options, inputs...)
	for b.Loop() {
		Run(b, h, inputs...)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*inputs[0].Pixels()), "ms/megapixel")
}
