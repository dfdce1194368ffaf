package mlp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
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

func TestStrokesAreBalancedHoweverTheyWereDrawn(t *testing.T) {
	for _, common := range []int{90, 10} {
		labels := slices.Concat(slices.Repeat([]uint8{0}, common), slices.Repeat([]uint8{1}, 10))
		tr := newTrainer(&mlp{Balance: 0.5}, &sdk.Call{}, []int{1, 3}, nil)
		tr.balanceClasses(&store{labels: labels, labelled: len(labels)}, []int64{900, 100, 0})
		shares := []float32{float32(tr.labelledWeight[0]) * float32(common), float32(tr.labelledWeight[1]) * 10}
		kernel.Scale(shares, 1/float32(len(labels)), shares)
		stagetest.Near(t, "shares of the loss", shares, []float32{0.75, 0.25}, 1e-6)
	}
}
