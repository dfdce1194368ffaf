package mlp

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// skipByDefinition interpolates the cells of a whole answer whose anchors agree.
func skipByDefinition(exact raster.Field, margin float32) (want []float32, skipped int) {
	want, cols := slices.Clone(exact.Data), exact.Cols()
	for cell := range exact.Cells() {
		x, y := cell%cols, cell/cols
		if x%2+y%2 == 0 || x+x%2 == cols || y+y%2 == exact.Rows() {
			continue
		}
		mean, sure := make([]float32, exact.Channels), true
		leader := kernel.ArgMax(exact.Vector(y&^1*cols + x&^1))
		for corner := range 4 {
			anchor := exact.Vector((y&^1+corner/2*2*(y%2))*cols + x&^1 + corner%2*2*(x%2))
			sure = sure && anchor[leader]-slices.Sorted(slices.Values(anchor))[len(anchor)-2] >= margin
			kernel.Axpy(mean, 0.25, anchor)
		}
		if sure {
			kernel.LogSoftmax(want[cell*len(mean):][:len(mean)], mean, len(mean))
			skipped++
		}
	}
	return want, skipped
}

func TestOnlyCellsBetweenSureAnchorsAreInterpolated(t *testing.T) {
	const classes, margin = 3, 0.2
	m, total := &mlp{}, 0
	for _, l := range newTrainer(m, &sdk.Call{}, []int{6, 20, classes}, nil).layers {
		m.Network = append(m.Network, l.Layer)
	}
	if err := m.Prepare(); err != nil {
		t.Fatal(err)
	}
	for _, size := range [][2]int{{1, 1}, {2, 2}, {37, 70}, {38, 71}} {
		first, err := m.read([]raster.Field{stagetest.Noise(1, size[0], size[1], 1, 3), stagetest.Noise(2, size[0], size[1], 2, 3)})
		if err != nil {
			t.Fatal(err)
		}
		exact := raster.NewField(first.on, classes)
		m.classify(exact, first, 0, 1)
		want, wantSkipped := skipByDefinition(exact, margin)
		for threads := 1; threads <= 4; threads++ {
			got := raster.NewField(first.on, classes)
			if skipped := m.classify(got, first, margin, threads); skipped != wantSkipped {
				t.Errorf("%v on %d threads: %d cells were skipped, want %d", size, threads, skipped, wantSkipped)
			}
			stagetest.Near(t, "log-probabilities", got.Data, want, 1e-5)
		}
		total += wantSkipped
	}
	if total < 200 || total > 3500 {
		t.Errorf("%d cells were skipped, so one kind of cell is hardly tested", total)
	}
}

func TestTheMarginIsZeroWhereSkippingWouldLoseSmallThings(t *testing.T) {
	for name, isObject := range map[string]func(x, y int) bool{
		"large": func(x, y int) bool { return math.Hypot(float64(x-48), float64(y-48)) < 30 },
		"dots":  func(x, y int) bool { return x%7 == 0 && y%7 == 0 },
	} {
		label := func(x, y int) int {
			if isObject(x, y) {
				return 1
			}
			return 0
		}
		image := stagetest.Paint(96, 96, 1, 1, func(x, y, _ int) float64 { return float64(label(x, y)) })
		h := stagetest.Fit(t, Stage, `{"hidden": 16, "views": 1, "rate": 0.02}`, stagetest.Example(label, image))
		if computesAll := strings.Contains(h.Options(), `"margin":0`); computesAll != (name == "dots") {
			t.Errorf("%s gave %s", name, h.Options())
		}
	}
}

func TestConformsWithAMargin(t *testing.T) {
	sdktest.Check(t, Stage, sdktest.Config{Options: `{"hidden": 16, "samples": 2000, "margin": 0.01}`})
}

func TestTilesStartOnAnchors(t *testing.T) {
	m := &mlp{Inputs: 1, Margin: sdk.Given(2.0)}
	inputs := []raster.Field{{Lattice: raster.Lattice{Cell: 4}}, {Lattice: raster.Lattice{Cell: 1}}}
	if traits := m.Traits(sdk.Setup{Inputs: inputs}); traits.Align != 8 || traits.Reach != 4 {
		t.Errorf("got %+v", traits)
	}
}
