package stack

import (
	"bytes"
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

// rareClass returns an example in which a twentieth of the pixels are of the second class,
// and a classifier of it that is right about the evidence but adds lean to the log-odds.
func rareClass(seed uint64, lean float64) sdk.Example {
	const side, separation = 250, 2.5
	random, labels := rand.New(rand.NewPCG(seed, 0)), make([]int, side*side)
	odds := stagetest.Paint(side, side, 1, 2, func(x, y, class int) float64 {
		if class == 0 {
			return 0
		}
		if random.IntN(20) == 0 {
			labels[y*side+x] = 1
		}
		measured := separation*float64(labels[y*side+x]) + random.NormFloat64()
		return separation*(measured-separation/2) - math.Log(19) + lean
	})
	return stagetest.Example(func(x, y int) int { return labels[y*side+x] }, odds)
}

// areaRatio is the area that the stage gives the second class of an unseen example, over its true area.
func areaRatio(t *testing.T, h *sdktest.Harness, unseen sdk.Example) float64 {
	out, given := stagetest.Run(t, h, unseen.Inputs...), 0
	for cell := range out.Cells() {
		given += kernel.ArgMax(out.Vector(cell)[:2])
	}
	return float64(given) / float64(bytes.Count(unseen.Mask.Labels, []byte{1}))
}

func TestAreasAreUnbiasedHoweverTheInputLeans(t *testing.T) {
	for _, lean := range []float64{-2, 0, 1.5, 3} {
		if ratio := areaRatio(t, stagetest.Fit(t, Stage, "", rareClass(1, lean)), rareClass(2, lean)); math.Abs(ratio-1) > 0.1 {
			t.Errorf("with a lean of %v, the rare class gets %.2f times its area", lean, ratio)
		}
	}
	if ratio := areaRatio(t, stagetest.Fit(t, Stage, `{"balance": 0.7}`, rareClass(1, 0)), rareClass(2, 0)); ratio < 1.3 {
		t.Errorf("asked to lean, it gives the rare class %.2f times its area", ratio)
	}
}

func TestAClassThatTheHeldOutPixelsLackIsNotVotedOut(t *testing.T) {
	right := stagetest.Paint(30, 30, 1, 3, func(x, _, class int) float64 { return -math.Abs(float64(x/10 - class)) })
	h := sdktest.New(t, Stage, sdktest.Config{Classes: 3})
	seen := stagetest.Example(func(x, _ int) int { return []int{0, 1, raster.Ignored}[x/10] }, right)
	if err := h.Fit([]sdk.Example{seen}, nil); err != nil {
		t.Fatal(err)
	}
	out := stagetest.Run(t, h, right)
	for x := range 30 {
		if got := kernel.ArgMax(out.Vector(x)); got != x/10 {
			t.Fatalf("column %d is of class %d, want %d", x, got, x/10)
		}
	}
}

func TestAClassifierIsNeverTurnedUpsideDown(t *testing.T) {
	wrong := stagetest.Paint(40, 40, 1, 2, func(x, _, class int) float64 { return float64((x + class) % 2) })
	for name, label := range map[string]func(x, y int) int{
		"every pixel wrong": func(x, _ int) int { return x % 2 },
		"one class":         func(_, _ int) int { return 0 },
		"no label":          func(_, _ int) int { return raster.Ignored },
	} {
		if options := stagetest.Fit(t, Stage, "", stagetest.Example(label, wrong)).Options(); !strings.Contains(options, `"weights":[1]`) {
			t.Errorf("%s gave %s", name, options)
		}
	}
}

func TestScribblesAverageTheInputsUnlessOneIsFarBetter(t *testing.T) {
	stroke := func(x, y int) int {
		if y > 0 {
			return raster.Ignored
		}
		return x % 2
	}
	rightUpTo := func(column int, strength float64) raster.Field {
		return stagetest.Paint(100, 20, 1, 2, func(x, _, class int) float64 {
			if (x%2 == class) == (x < column) {
				return strength
			}
			return 0
		})
	}
	for column, want := range map[int]string{50: "[0.5,0.5]", 98: "[0,1]"} {
		example := stagetest.Example(stroke, rightUpTo(20, 2), rightUpTo(column, 1))
		if options := stagetest.Fit(t, Stage, "", example).Options(); !strings.Contains(options, want) {
			t.Errorf("an input that is right at %d%% gave %s, want %s", column, options, want)
		}
	}
}

func TestItIsNeverMuchWorseThanItsBestInput(t *testing.T) {
	const side, classes = 120, 4
	for seed := range uint64(8) {
		random, labels := rand.New(rand.NewPCG(seed, 1)), make([]int, side*side)
		for i := range labels {
			labels[i] = min(int(random.ExpFloat64()/2), classes-1)
		}
		var inputs []raster.Field
		for range 3 {
			skill, scale, blind := 4*random.Float64(), math.Exp(random.NormFloat64()), random.IntN(2*classes)
			inputs = append(inputs, stagetest.Paint(side, side, 1, classes, func(x, y, class int) float64 {
				if class == labels[y*side+x] && class != blind {
					return scale * (skill + random.NormFloat64())
				}
				return scale * random.NormFloat64()
			}))
		}
		meanIoU := func(scores raster.Field) (mean float64) {
			var both, either [classes]float64
			for cell, label := range labels {
				given := kernel.ArgMax(scores.Vector(cell))
				either[label]++
				if given == label {
					both[label]++
				} else {
					either[given]++
				}
			}
			for class := range both {
				mean += both[class] / either[class] / classes
			}
			return mean
		}
		h := sdktest.New(t, Stage, sdktest.Config{Classes: classes})
		if err := h.Fit([]sdk.Example{stagetest.Example(func(x, y int) int { return labels[y*side+x] }, inputs...)}, nil); err != nil {
			t.Fatal(err)
		}
		got := meanIoU(stagetest.Run(t, h, inputs...))
		for i, input := range inputs {
			if alone := meanIoU(input); got < alone-0.011 {
				t.Errorf("seed %d: mean IoU is %.3f, and input %d alone has %.3f", seed, got, i, alone)
			}
		}
	}
}
