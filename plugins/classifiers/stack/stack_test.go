package stack

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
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
	h := stagetest.Fit(t, Stage, "", stagetest.Example(func(x, y int) int {
		v := good.Vector(y*100 + x)
		return kernel.ArgMax([]float32{v[0] + random.Float32(), v[1] + random.Float32()})
	}, useless, good))
	want := stagetest.Run(t, h, useless, good)
	stagetest.Near(t, "with other noise", stagetest.Run(t, h, stagetest.Noise(3, 100, 100, 1, 2), good).Data, want.Data, 0)
}
