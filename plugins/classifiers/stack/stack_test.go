package stack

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

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestItFindsTheWeightsThatDrewTheLabels(t *testing.T) {
	const side = 200
	// The first input has an opinion that is right and one that is noise; the second is coarse, and overconfident.
	fine, coarse := stagetest.Noise(1, side, side, 1, 4), stagetest.Noise(2, side, side, 4, 2)
	kernel.Scale(fine.Data, -4, fine.Data)
	kernel.Scale(coarse.Data, -8, coarse.Data)
	joined, random := raster.Join([]raster.Field{fine, coarse}), rand.New(rand.NewPCG(3, 4))
	chance := func(cell int) float64 {
		v := joined.Vector(cell)
		return 1 / (1 + math.Exp(float64(v[0]-v[1]+0.25*(v[4]-v[5]))))
	}
	example := stagetest.Example(func(x, y int) int {
		if random.Float64() < chance(y*side+x) {
			return 1
		}
		return 0
	}, fine, coarse)
	out := stagetest.Run(t, stagetest.Fit(t, Stage, `{"balance": 0}`, example), fine, coarse)
	for cell := range out.Cells() {
		if got := math.Exp(float64(out.Vector(cell)[1])); math.Abs(got-chance(cell)) > 0.03 {
			t.Fatalf("cell %d has a probability of %g, want %g", cell, got, chance(cell))
		}
	}
}

func TestAnInputThatDoesNotHelpIsLeftOut(t *testing.T) {
	good, useless := stagetest.Noise(1, 100, 100, 1, 2), stagetest.Noise(2, 100, 100, 1, 2)
	random := rand.New(rand.NewPCG(3, 4))
	example := stagetest.Example(func(x, y int) int {
		v := good.Vector(y*100 + x)
		return kernel.ArgMax([]float32{v[0] + random.Float32(), v[1] + random.Float32()})
	}, useless, good)
	h := stagetest.Fit(t, Stage, "", example)
	want := stagetest.Run(t, h, useless, good)
	stagetest.Near(t, "with other noise", stagetest.Run(t, h, stagetest.Noise(3, 100, 100, 1, 2), good).Data, want.Data, 0)

	if !strings.Contains(h.Options(), `"weights":[0,`) {
		t.Errorf("the options do not show that it was left out: %s", h.Options())
	}
	again := stagetest.Fit(t, Stage, h.Options(), example)
	stagetest.Near(t, "with its resolved options", stagetest.Run(t, again, useless, good).Data, want.Data, 0)
}

func TestGivenWeightsAreKeptAndCounted(t *testing.T) {
	a, b := stagetest.Noise(1, 20, 20, 1, 2), stagetest.Noise(2, 20, 20, 1, 2)
	example := stagetest.Example(func(x, _ int) int { return x % 2 }, a, b)
	out := stagetest.Run(t, stagetest.Fit(t, Stage, `{"weights": [2, -1]}`, example), a, b)
	odds := func(f raster.Field) float32 { return f.Data[0] - f.Data[1] - (f.Data[2] - f.Data[3]) } // free of the biases
	stagetest.Near(t, "log-odds", []float32{odds(out)}, []float32{2*odds(a) - odds(b)}, 1e-5)

	err := sdktest.New(t, Stage, sdktest.Config{Options: `{"weights": [1]}`}).Fit([]sdk.Example{example}, nil)
	if err == nil || !strings.Contains(err.Error(), "need 2") {
		t.Errorf("one weight for two inputs gave %v", err)
	}
}

func TestAnOpinionOfTheWholeImageNeedsSixImages(t *testing.T) {
	for images, kept := range map[int]bool{4: false, 6: true} {
		var examples []sdk.Example
		for i := range images {
			whole := stagetest.Paint(20, 20, raster.WholeImage, 2, func(_, _, class int) float64 { return float64((i + class + 1) % 2) })
			examples = append(examples, stagetest.Example(func(_, _ int) int { return i % 2 }, stagetest.Noise(1, 20, 20, 1, 2), whole))
		}
		if options := stagetest.Fit(t, Stage, "", examples...).Options(); strings.Contains(options, ",0]") == kept {
			t.Errorf("%d images gave %s", images, options)
		}
	}
}
