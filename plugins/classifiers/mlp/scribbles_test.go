package mlp

import (
	"errors"
	"math"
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

// A fifth of the pixels are bright, in all channels at once, and some others are nearly so. The
// corrections all lie on those, and there are four times as many of them as first strokes of a class.
func TestALopsidedRoundOfCorrectionsDoesNoHarm(t *testing.T) {
	const side, channels, brightColumns, oddColumns = 100, 8, 20, 4
	random := rand.New(rand.NewPCG(1, 2))
	field := stagetest.Paint(side, side, 1, channels, func(x, _, _ int) float64 {
		switch {
		case x < brightColumns:
			return 2 + random.NormFloat64()
		case x < brightColumns+oddColumns:
			return 1.8 + random.NormFloat64()
		}
		return random.NormFloat64()
	})
	errorsWith := func(corrections int, options string) (wrong int) {
		example := stagetest.Example(func(x, _ int) int {
			switch {
			case x == 0:
				return 1
			case x == side-1, x >= brightColumns && x < brightColumns+corrections:
				return 0
			}
			return raster.Ignored
		}, field)
		out := stagetest.Run(t, stagetest.Fit(t, Stage, `{"hidden": 16, "rate": 0.02, `+options+`}`, example), field)
		for cell := range out.Cells() {
			if bright := kernel.ArgMax(out.Vector(cell)) == 1; bright != (cell%side < brightColumns) {
				wrong++
			}
		}
		return wrong
	}
	before, after := errorsWith(0, `"balance": 0.9`), errorsWith(oddColumns, `"balance": 0.9`)
	plain := errorsWith(oddColumns, `"balance": 0, "self_training": 0`)
	if percent := side * side / 100; after > before+percent || plain < before+5*percent {
		t.Errorf("%d pixels are wrong before the corrections and %d after, or %d if every stroke counts alike", before, after, plain)
	}
}

func TestClassesAreBalancedHoweverTheyWereDrawn(t *testing.T) {
	for _, common := range []int{90, 10} {
		labels := slices.Concat(slices.Repeat([]uint8{0}, common), slices.Repeat([]uint8{1}, 10))
		tr := newTrainer(&mlp{Balance: 0.5}, &sdk.Call{}, []int{1, 3}, nil)
		tr.balanceClasses(&store{labels: labels, labelled: len(labels)}, []int64{900, 100, 0})
		shares := []float32{float32(tr.labelledWeight[0]) * float32(common), float32(tr.labelledWeight[1]) * 10}
		kernel.Scale(shares, 1/float32(len(labels)), shares)
		stagetest.Near(t, "shares of the loss", shares, []float32{0.75, 0.25}, 1e-6)
	}
}

func TestStrokesAreShownAsOftenAsBalanceAsks(t *testing.T) {
	labels := slices.Concat(slices.Repeat([]uint8{0}, 90), slices.Repeat([]uint8{1}, 10))
	for balance, want := range map[float64]int{0: 10, 0.5: 25, 1: 50} {
		tr := newTrainer(&mlp{}, &sdk.Call{}, []int{1, 2}, nil)
		tr.sampleWeights = slices.Repeat([]float64{1}, len(labels))
		balanceStrokes(tr.sampleWeights, labels, balance)
		rare := 0
		for _, sample := range tr.epoch(len(labels)) {
			rare += int(labels[sample])
		}
		if rare != want {
			t.Errorf("with a balance of %v the rare class is shown %d times in 100, want %d", balance, rare, want)
		}
	}
}

// Nine tenths of the image are of one kind, and nine tenths of the labelled cells of the other.
func TestALabelledCellCountsForTheCellsThatAreLikeIt(t *testing.T) {
	samples := newStore(1)
	batch := func(common, odd int) sdk.Samples {
		values := slices.Concat(make([]float32, common), slices.Repeat([]float32{1}, odd))
		return sdk.Samples{Channels: 1, Values: values, Labels: make([]uint8, len(values)), Total: len(values)}
	}
	if err := errors.Join(samples.add(batch(10, 90)), samples.addUnlabelled(batch(900, 100))); err != nil {
		t.Fatal(err)
	}
	samples.seal()
	weights := newTrainer(&mlp{}, &sdk.Call{Threads: 1}, []int{1, 2}, nil).importance(samples)
	if got, want := weights[0]/weights[99], math.Pow(81, 0.7); math.Abs(got/want-1) > 0.05 {
		t.Errorf("a common cell counts for %v odd ones, want %v", got, want)
	}
}
