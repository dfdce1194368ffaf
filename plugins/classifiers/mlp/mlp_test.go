package mlp

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"hidden": 16, "layers": 2, "samples": 2000, "dropout": 0.1, "blackout": 0.1}`})
}

func TestItLearnsExclusiveOrAcrossLattices(t *testing.T) {
	example := func(seed uint64) sdk.Example {
		fine, coarse := stagetest.Noise(seed, 96, 96, 1, 1), stagetest.Noise(seed+1, 96, 96, 4, 1)
		joined := raster.Join([]raster.Field{fine, coarse})
		return stagetest.Example(func(x, y int) int {
			if v := joined.Vector(y*96 + x); v[0] > 0.5 != (v[1] > 0.5) {
				return 1
			}
			return 0
		}, fine, coarse)
	}
	h, unseen := stagetest.Fit(t, Stage, `{"inputs": 2, "hidden": 32, "rate": 0.02, "dropout": 0.001, "blackout": 0.001, "decay": 0.01}`, example(1)), example(3)
	out, right := stagetest.Run(t, h, unseen.Inputs...), 0
	for cell, label := range unseen.Mask.Labels {
		if kernel.ArgMax(out.Vector(cell)) == int(label) {
			right++
		}
	}
	if right < out.Cells()*95/100 {
		t.Errorf("%d of %d are right", right, out.Cells())
	}
}

func TestAFewScribblesAreLearnedFromTheFirstInputAlone(t *testing.T) {
	const side = 256
	local, wide, other := stagetest.Noise(1, side, side, 1, 1), stagetest.Noise(2, side, side, 4, 8), stagetest.Noise(3, side, side, 4, 8)
	for strokes, wantsWide := range map[int]bool{1: false, 8: true} {
		h := stagetest.Fit(t, Stage, `{"hidden": 8, "views": 1}`, stagetest.Example(func(x, y int) int {
			if y%32 > 0 || y/32 >= strokes {
				return raster.Ignored
			}
			return int(2 * local.Data[y*side+x])
		}, local, wide))
		before := slices.Clone(stagetest.Run(t, h, local, wide).Data)
		if readsWide := !slices.Equal(before, stagetest.Run(t, h, local, other).Data); readsWide != wantsWide {
			t.Errorf("%d strokes gave %s", strokes, h.Options())
		}
	}
}

func TestAWideBackgroundEarnsRareClassesNoWideInputs(t *testing.T) {
	const side = 256
	local, wide := stagetest.Noise(1, side, side, 4, 1), stagetest.Noise(2, side, side, 4, 8)
	for spacing, want := range map[int]string{side: `"inputs":1,`, 32: `"inputs":2,`} {
		h := stagetest.Fit(t, Stage, `{"hidden": 8, "views": 1}`, stagetest.Example(func(x, y int) int {
			if x%spacing < 4 && y%spacing < 4 {
				return 1
			}
			return 0
		}, local, wide))
		if !strings.Contains(h.Options(), want) {
			t.Errorf("spots %d pixels apart gave %s", spacing, h.Options())
		}
	}
}

func TestFewLabelsOrWideInputsAreRegularisedHard(t *testing.T) {
	many, few := sdk.Split{Labelled: []int64{500_000, 500_000}}, sdk.Split{Labelled: []int64{500, 500}}
	got := []float64{scarcity(many, 30), scarcity(many, 400), scarcity(many, 2000), scarcity(few, 30), scarcity(few, 3)}
	if want := []float64{0, 0.6, 1, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("scarcities are %v, want %v", got, want)
	}
}

func TestScarceLabelsHideNoWholeInput(t *testing.T) {
	var m mlp
	m.regularise(&sdk.Data{Inputs: []raster.Field{{Channels: 1536}, {Channels: 30}}, Train: sdk.Split{Labelled: []int64{500, 500}}})
	if m.Dropout.Value != 0.5 || m.Blackout.Value != 0 {
		t.Errorf("dropout is %v and blackout %v, want 0.5 and 0", m.Dropout.Value, m.Blackout.Value)
	}
}

func TestProjectingFirstIsTheSameAsJoiningFirst(t *testing.T) {
	var in []raster.Field
	for i, cell := range []int{8, 2, raster.WholeImage, 8, 3} {
		in = append(in, stagetest.Noise(uint64(i), 37, 29, cell, 3))
	}
	c, m := &sdk.Call{Classes: 4}, &mlp{}
	for _, l := range newTrainer(m, c, []int{15, 20, 10, 4}, nil).layers {
		m.Network = append(m.Network, l.Layer)
	}
	joined := *m
	if err := errors.Join(m.Prepare(), joined.Prepare()); err != nil {
		t.Fatal(err)
	}
	got, err := m.Classify(c, in)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := joined.Classify(c, []raster.Field{raster.Join(in)})
	stagetest.Near(t, "log-probabilities", got.Data, want.Data, 1e-5)
}

func TestGradientsMatchDifferences(t *testing.T) {
	samples := newStore(5)
	_ = samples.add(sdk.Samples{Channels: 5, Values: stagetest.Noise(1, 4, 1, 1, 5).Data, Labels: []uint8{0, 2, 1, 2}})
	samples.seal()
	tr := newTrainer(&mlp{}, &sdk.Call{Classes: 3}, []int{5, 8, 6, 3}, []raster.Field{{Channels: 4}, {Channels: 1}})
	tr.allocate(4)
	loss := func() float32 { return tr.differentiate(samples, []int{0, 1, 2, 3}) }
	for _, l := range tr.layers {
		loss()
		got, want := kernel.NewMatrix(l.Weights.Rows, l.Weights.Cols), make([]float32, len(l.Weights.Data))
		kernel.MulAT(got, l.in, l.grad)
		for i, weight := range l.Weights.Data {
			const step = 1e-3
			l.Weights.Data[i] = weight + step
			higher := loss()
			l.Weights.Data[i] = weight - step
			want[i], l.Weights.Data[i] = (higher-loss())/(2*step), weight
		}
		stagetest.Near(t, "gradient", got.Data, want, 0.01)
	}
}

func TestStoredSamplesComeBackStandardised(t *testing.T) {
	const count = blockRows + 77
	values := stagetest.Noise(1, count, 1, 1, 3)
	for i := range count {
		v := values.Vector(i)
		v[0], v[1], v[2] = 1000+v[0], v[1]/1000, 7
	}
	samples, row := newStore(3), make([]float32, 3)
	_ = samples.add(sdk.Samples{Channels: 3, Values: values.Data, Labels: make([]uint8, count)})
	if _, err := samples.standardise([]raster.Field{{Channels: 1}, {Channels: 2}}); err != nil {
		t.Fatal(err)
	}
	fit.Standardise(values.Matrix()).Apply(values.Matrix(), values.Matrix())
	for i := range count {
		samples.read(row, i)
		stagetest.Near(t, "sample", row, values.Vector(i), 0.02)
	}
}

func TestTwoDotsDoNotSetTheScaleOfNoise(t *testing.T) {
	samples := newStore(1)
	_ = samples.add(sdk.Samples{Channels: 1, Values: []float32{0.49, 0.51}, Labels: []uint8{0, 1}})
	noise := stagetest.Noise(1, 2000, 1, 1, 1)
	_ = samples.addUnlabelled(sdk.Samples{Channels: 1, Values: noise.Data, Labels: slices.Repeat([]uint8{raster.Ignored}, 2000)})
	got, err := samples.standardise([]raster.Field{{Channels: 1}})
	if err != nil {
		t.Fatal(err)
	}
	stagetest.Near(t, "scale", got.Scale, fit.Standardise(noise.Matrix()).Scale, 0.1)
}

func BenchmarkClassify(b *testing.B) {
	stagetest.Benchmark(b, Stage, `{"layers": 2, "samples": 1000}`, stagetest.Noise(1, 512, 512, 1, 36), stagetest.Noise(2, 512, 512, 4, 212))
}
