package convnet

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk/fit"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
)

func TestWindowsGiveWhatTrainingComputesOnTheWholeFrame(t *testing.T) {
	for name, given := range map[string]struct {
		frame    raster.Frame
		cell     int
		sliceGap float64
		widths   []int
	}{
		"wide":         {raster.WholeVolume(1101, 37, 1), 1, math.Inf(1), []int{4, 6, 4, 4}},
		"tall":         {raster.WholeVolume(50, 2101, 1), 4, math.Inf(1), []int{4, 6, 4}},
		"odd cells":    {raster.WholeVolume(50, 41, 1), 3, math.Inf(1), []int{3, 5}},
		"one pixel":    {raster.WholeVolume(1, 1, 1), 2, math.Inf(1), []int{4, 4, 4}},
		"deep":         {raster.WholeVolume(9, 7, 131), 1, 1, []int{4, 4, 4}},
		"thick slices": {raster.WholeVolume(131, 133, 5), 1, 2.5, []int{4, 4, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			layout := Layout{Levels: newLevels(given.cell, 1, given.widths, given.sliceGap, 64), Classes: 3}
			var fields, thinned []raster.Field
			for _, cell := range []int{1, 6} {
				f := raster.NewField(raster.Lattice{Frame: given.frame, Cell: cell}, 2)
				copy(f.Data, noise(random, len(f.Data)))
				fields, thinned = append(fields, f), append(thinned, f.ResampleOn(layout.thinned(f.Lattice)))
			}
			layout.place(fields, []fit.Scaler{unscaled(2), {Mean: []float32{1, 2}, Scale: []float32{0.5, 0.25}}})
			n := newNetwork(&layout)
			weights := n.randomWeights(random)
			n.pack(weights)

			want := raster.NewField(n.lattice(given.frame), n.Classes)
			size := sizeOf(want.Lattice)
			var values workspace
			values.arrange(n, n.tensors(n.padded(size)), keepingAll)
			n.read(&values, thinned, asStored)
			n.forward(weights, &values)
			for row := range size.Z * size.Y {
				kernel.LogSoftmax(want.Row(row), values.scores().row(row/size.Y, row%size.Y).Data, n.Classes)
			}

			classified := func(windows ...window) []float32 {
				out := raster.NewField(want.Lattice, n.Classes)
				for _, w := range windows {
					n.classify(out, fields, weights, w)
				}
				return out.Data
			}
			whole := classified(window{size: n.padded(size), to: size})
			stagetest.Near(t, "the scores", whole, want.Data, 0.01) // an input's last bit can tip the rounding to bfloat16
			if !slices.Equal(classified(n.windows(size, 4)...), whole) {
				t.Error("the windows differ from the whole")
			}
		})
	}
}

func TestPredictionHoldsLittleAndNoMoreThanItDeclares(t *testing.T) {
	layout := Layout{Levels: newLevels(1, 1, []int{16, 32, 32, 48, 64}, math.Inf(1), 1), Classes: 5, Inputs: []Input{{Patch: 1, Scaler: unscaled(3)}}}
	n := newNetwork(&layout)
	for _, size := range []raster.Point{{X: 300, Y: 300, Z: 1}, {X: 2149, Y: 1480, Z: 1}, {X: 20000, Y: 9000, Z: 1}} {
		const threads, most = 8, 16 << 20
		windows, bytes := n.windows(size, threads), 0
		for _, w := range windows[:min(threads, len(windows))] {
			_, values := n.plan(n.agenda(w).tensors, keepingAll)
			bytes += 4 * values
		}
		if declared := n.bytesPerPixel() * float64(size.X*size.Y); bytes > threads*most || float64(bytes) > declared {
			t.Errorf("%v holds %d bytes, and declares %.0f", size, bytes, declared)
		}
	}
}
