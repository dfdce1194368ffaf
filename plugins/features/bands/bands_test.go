package bands

import (
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestAnyBandsComeOutAtStandardContrast(t *testing.T) {
	for bands, want := range map[int]int{1: 1, 2: 2, 3: 3, 5: 5, 20: 12} {
		dim := stagetest.Noise(1, 64, 48, 1, bands)
		kernel.Scale(dim.Data, 0.01, dim.Data)
		out := stagetest.Run(t, stagetest.FitOn(t, Stage, "", dim), dim)
		if out.Channels != want || out.Cell != 1 {
			t.Fatalf("%d bands gave %d channels on cells of %d", bands, out.Channels, out.Cell)
		}
		mean, deviation := fit.Moments(out.Matrix())
		stagetest.Near(t, "mean", mean, make([]float32, want), 0.01)
		stagetest.Near(t, "deviation", deviation, slices.Repeat([]float32{1}, want), 0.01)
	}
}

func TestAFaintDifferenceBetweenBandsGetsAChannel(t *testing.T) {
	const bands, side = 20, 64
	class := func(x, _ int) int { return x / 8 % 2 }
	noise := stagetest.Noise(1, side, side, 1, bands)
	// The last band repeats the one before it, but for a hundredth of its range where the class is 1.
	image := stagetest.Paint(side, side, 1, bands, func(x, y, band int) float64 {
		value := float64(noise.Vector(y*side + x)[min(band, bands-2)])
		if band == bands-1 {
			value += 0.01 * float64(class(x, y))
		}
		return value
	})
	out := stagetest.Run(t, stagetest.Fit(t, Stage, "", stagetest.Example(class, image)), image)
	for cell := range out.Cells() {
		sameClass, sameSign := class(cell%side, 0) == 0, out.Vector(cell)[1]*out.Vector(0)[1] > 0.5
		if sameClass != sameSign {
			t.Fatalf("the second channel is %g at cell %d, and %g at the first", out.Vector(cell)[1], cell, out.Vector(0)[1])
		}
	}
}

func TestScribblesLeaveNoTraceInTheChannels(t *testing.T) {
	image := stagetest.Noise(1, 64, 64, 4, 20)
	fitted := func(class func(x, y int) int) []float32 {
		strokes := stagetest.Example(func(x, y int) int {
			if x%16 > 1 {
				return raster.Ignored
			}
			return class(x, y)
		}, image)
		return stagetest.Run(t, stagetest.Fit(t, Stage, "", strokes), image).Data
	}
	stagetest.Near(t, "with other labels", fitted(func(x, _ int) int { return x / 32 }), fitted(func(_, y int) int { return y / 32 }), 0)
}

func TestBlankImagesGiveOneBlankChannel(t *testing.T) {
	blank := stagetest.Paint(16, 16, 1, 5, func(_, _, _ int) float64 { return 0.5 })
	stagetest.Near(t, "output", stagetest.Run(t, stagetest.FitOn(t, Stage, "", blank), blank).Data, make([]float32, 16*16), 0)
}

func TestGreySavedAsRGBIsTheSameAsGrey(t *testing.T) {
	ramp := func(x, y, _ int) float64 { return float64(x+y) / 80 }
	grey, rgb := stagetest.Paint(40, 40, 1, 1, ramp), stagetest.Paint(40, 40, 1, 3, ramp)
	want := stagetest.Run(t, stagetest.FitOn(t, Stage, "", grey), grey)
	stagetest.Near(t, "RGB", stagetest.Run(t, stagetest.FitOn(t, Stage, "", rgb), rgb).Data, want.Data, 1e-3)
}

func TestLargeImagesAreReducedUnlessTheirMasksAreFine(t *testing.T) {
	image := stagetest.Noise(1, 900, 820, 1, 1)
	for stripe, want := range map[int]int{3: 1, 400: 2} {
		h := stagetest.Fit(t, Stage, "", stagetest.Example(func(x, _ int) int { return x / stripe % 2 }, image))
		if got := stagetest.Run(t, h, image).Cell; got != want {
			t.Errorf("stripes of %d pixels gave cells of %d, want %d", stripe, got, want)
		}
	}
}

func TestAnEnlargedImageIsBroughtBackToItsSize(t *testing.T) {
	const side = 420
	halves := func(x, _ int) int { return 2 * x / side }
	for _, factor := range []int{1, 2} {
		// Broad shading beside fine texture, as in a photograph, enlarged by linear interpolation twice over.
		image := stagetest.Noise(1, side, side, factor, 1).Resample(1)
		for _, cell := range []int{4 * factor, 16 * factor} {
			image.AddResampled(stagetest.Noise(2, side, side, cell, 1), 0)
		}
		if factor > 1 {
			image = image.Resample(factor).Resample(1)
		}
		if got := stagetest.Run(t, stagetest.Fit(t, Stage, "", stagetest.Example(halves, image)), image).Cell; got != factor {
			t.Errorf("enlarged %d times, it gets cells of %d", factor, got)
		}
	}
}

func BenchmarkBands(b *testing.B) {
	stagetest.Benchmark(b, Stage, "", stagetest.Noise(1, 512, 512, 1, 3))
}

func TestFlatTrainingImagesDoNotMakeOtherImagesOverflow(t *testing.T) {
	for _, channels := range []int{1, 2, 3, 5} {
		flat := stagetest.Paint(20, 20, 1, channels, func(_, _, _ int) float64 { return 0.5 })
		out := stagetest.Run(t, stagetest.FitOn(t, Stage, "", flat), stagetest.Noise(1, 20, 20, 1, channels))
		stagetest.Near(t, "another image", out.Data, make([]float32, len(out.Data)), 100)
	}
}
