package convnet

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) {
	const small = `"widths": [8, 8, 8], "steps": 8, "side": 16, "batch": 3`
	sdktest.Check(t, Stage, sdktest.Config{Options: "{" + small + "}"})
	sdktest.Check(t, Stage, sdktest.Config{
		Options: "{" + small + `, "cell": 2, "megapixels": 0.01}`,
		Inputs: func(s sdktest.Scene) []raster.Field {
			return []raster.Field{s.Image, s.Image.Resample(4), s.Image.Resample(16)}
		},
	})
}

// accuracy is the share of an example's pixels that a fitted network gets right.
func accuracy(t *testing.T, h *sdktest.Harness, e sdk.Example) float64 {
	t.Helper()
	out, right := stagetest.Run(t, h, e.Inputs...).Resample(1), 0
	for pixel, label := range e.Mask.Labels {
		if kernel.ArgMax(out.Vector(pixel)) == int(label) {
			right++
		}
	}
	return float64(right) / float64(len(e.Mask.Labels))
}

// textures has classes of equal mean and variance: a checkerboard, and noise.
func textures(seed uint64) sdk.Example {
	random := rand.New(rand.NewPCG(seed, 0))
	class := func(x, y int) int { return ((x+int(7*seed))/32 + y/32) % 2 }
	return stagetest.Example(class, stagetest.Paint(96, 96, 1, 1, func(x, y, _ int) float64 {
		if class(x, y) == 0 {
			return float64((x + y) % 2)
		}
		return float64(random.IntN(2))
	}))
}

func TestItLearnsTextureFromMasksAndFromScribbles(t *testing.T) {
	scribbled := textures(1)
	for pixel := range scribbled.Mask.Labels {
		if pixel/scribbled.Mask.Width%16 != 8 {
			scribbled.Mask.Labels[pixel] = raster.Ignored
		}
	}
	for name, train := range map[string]sdk.Example{"masks": textures(1), "scribbles": scribbled} {
		h := stagetest.Fit(t, Stage, `{"widths": [16, 16], "steps": 100, "side": 24, "zoom": 1}`, train)
		if got := accuracy(t, h, textures(2)); got < 0.92 {
			t.Errorf("from %s, %.3f are right with %s", name, got, h.Options())
		}
	}
}

func TestACoarseInputIsUsed(t *testing.T) {
	example := func(seed uint64) sdk.Example {
		coarse := stagetest.Noise(seed, 96, 96, 4, 1)
		smooth := coarse.Resample(1)
		return stagetest.Example(func(x, y int) int { return int(2 * smooth.Data[y*96+x]) }, stagetest.Noise(seed+9, 96, 96, 1, 1), coarse)
	}
	h := stagetest.Fit(t, Stage, `{"widths": [16, 16, 16], "steps": 150, "side": 24, "jitter": 0}`, example(1))
	if got := accuracy(t, h, example(2)); got < 0.85 {
		t.Errorf("%.3f are right", got)
	}
}

func TestItCanAnswerMoreFinelyThanItsInputs(t *testing.T) {
	example := func(seed uint64) sdk.Example {
		coarse := stagetest.Noise(seed, 64, 64, 4, 1)
		smooth := coarse.Resample(1)
		return stagetest.Example(func(x, y int) int { return int(2 * smooth.Data[y*64+x]) }, coarse)
	}
	h := stagetest.Fit(t, Stage, `{"cell": 1, "steps": 60, "side": 16, "jitter": 0}`, example(1))
	if got := accuracy(t, h, example(2)); got < 0.9 {
		t.Errorf("%.3f are right", got)
	}
}

func TestItLooksAcrossSlices(t *testing.T) {
	// Each voxel's class can be read only in the next slice.
	example := func(seed uint64) sdk.Example {
		random, frame := rand.New(rand.NewPCG(seed, 0)), raster.WholeVolume(12, 12, 24)
		f, labels := raster.NewField(raster.Lattice{Frame: frame, Cell: 1}, 1), make([]uint8, frame.Pixels())
		for voxel := range len(labels) - 12*12 {
			labels[voxel] = uint8(random.IntN(2))
			f.Data[voxel+12*12] = float32(labels[voxel])
		}
		return sdk.Example{Inputs: []raster.Field{f}, Mask: raster.Mask{Frame: frame, Labels: labels}}
	}
	h := stagetest.Fit(t, Stage, `{"widths": [16, 16], "steps": 60, "zoom": 1}`, example(1))
	if got := accuracy(t, h, example(2)); got < 0.95 {
		t.Errorf("%.3f are right", got)
	}
}

func TestImagesWithAGrainAreNotTurned(t *testing.T) {
	for want, image := range map[string]raster.Field{
		`"orientations":8`: stagetest.Noise(1, 48, 48, 1, 1),
		`"orientations":4`: stagetest.Paint(48, 48, 1, 1, func(x, y, _ int) float64 { return math.Sin(float64(x) + float64(y)/8) }),
	} {
		if got := stagetest.FitOn(t, Stage, `{"steps": 1}`, image).Options(); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
