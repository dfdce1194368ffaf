package mlp

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestSelfTrainingConforms(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"hidden": 8, "samples": 1000, "self_training": 1}`})
}

// A tenth of the pixels are bright. The only stroke on the others lies on a patch that is darker than they are.
func TestSelfTrainingMovesTheBorderOutOfTheCommonPixels(t *testing.T) {
	const side, channels = 100, 8
	random := rand.New(rand.NewPCG(1, 2))
	field := stagetest.Paint(side, side, 1, channels, func(x, y, _ int) float64 {
		switch {
		case x < side/10:
			return 4 + random.NormFloat64()
		case y == 0:
			return -3 + random.NormFloat64()
		}
		return random.NormFloat64()
	})
	example := stagetest.Example(func(x, y int) int {
		switch {
		case x == 0:
			return 1
		case y == 0 && x >= side/10:
			return 0
		}
		return raster.Ignored
	}, field)
	errorsWith := func(options string) (wrong int) {
		out := stagetest.Run(t, stagetest.Fit(t, Stage, options, example), field)
		for cell := range out.Cells() {
			if bright := kernel.ArgMax(out.Vector(cell)) == 1; bright != (cell%side < side/10) {
				wrong++
			}
		}
		return wrong
	}
	with, without := errorsWith(`{"hidden": 16, "rate": 0.02}`), errorsWith(`{"hidden": 16, "rate": 0.02, "self_training": 0}`)
	if with > 20 || without < 200 {
		t.Errorf("%d pixels are wrong with self-training, and %d without", with, without)
	}
}

func TestWholeMasksGetNoSelfTraining(t *testing.T) {
	example := stagetest.Example(func(x, _ int) int { return x % 2 }, stagetest.Noise(1, 16, 16, 1, 2))
	if options := stagetest.Fit(t, Stage, `{"hidden": 8}`, example).Options(); !strings.Contains(options, `"self_training":0`) {
		t.Errorf("the options are %s", options)
	}
}
