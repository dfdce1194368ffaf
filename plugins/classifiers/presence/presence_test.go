package presence

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/kernel"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// examples hold class 0, and class 1 or 2 in turn, which shows in their description by signal.
func examples(n int, signal float32) (all []sdk.Example) {
	random, frame := rand.New(rand.NewPCG(1, 1)), raster.WholeFrame(2, 1)
	for i := range n {
		f := raster.NewField(raster.Lattice{Frame: frame, Cell: raster.WholeImage}, 60)
		for c := range f.Data {
			f.Data[c] = float32(random.NormFloat64())
		}
		f.Data[i%2] += signal
		all = append(all, sdk.Example{Name: fmt.Sprint(i), Inputs: []raster.Field{f}, Mask: raster.Mask{Frame: frame, Labels: []uint8{0, uint8(1 + i%2)}}})
	}
	return all
}

func TestItFavoursClassesOnlyWhereItHasSkill(t *testing.T) {
	for _, c := range []struct {
		images  int
		signal  float32
		skilled bool
	}{{40, 8, true}, {40, 0, false}, {3, 8, false}, {1, 8, false}} {
		all, h := examples(c.images+1, c.signal), sdktest.New(t, Stage, sdktest.Config{Classes: 3})
		if err := h.Fit(all[1:], nil); err != nil {
			t.Fatal(err)
		}
		out, err := h.Field(all[0].Inputs...)
		if err != nil {
			t.Fatal(err)
		}
		if logs := out.Data; c.skilled && logs[1] < logs[2]+2 || !c.skilled && slices.Min(logs) != slices.Max(logs) {
			t.Errorf("%+v: an image of classes 0 and 1 gets %v", c, logs)
		}
	}
}

func TestLeftOutEstimatesAreThoseOfARefit(t *testing.T) {
	const n = 30
	matrices := func(count int) (x, y kernel.Matrix) {
		m := newImages(60, 3)
		for _, e := range examples(count, 4) {
			m.add(e.Name, e.Inputs[0].Data, e.Mask)
		}
		return m.matrices()
	}
	x, y := matrices(n)
	last := slices.Clone(x.Row(n - 1))
	all, _ := regress(x, y, 0.1)
	x, y = matrices(n - 1)
	rest, _ := regress(x, y, 0.1)
	for class, got := range all.leftOut.Row(n - 1) {
		// The penalty is relative to the rows' spread, which one row changes a little.
		if want := rest.bias[class] + kernel.Dot(rest.weights.Row(class), last); math.Abs(float64(got-want)) > 0.01 {
			t.Errorf("class %d: got %g, and a refit gives %g", class, got, want)
		}
	}
}
