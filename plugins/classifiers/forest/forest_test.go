package forest

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// The classes are a chessboard over two of the three channels, so no one split gains.
func TestItLearnsAChessboard(t *testing.T) {
	board := func(seed uint64) sdk.Example {
		random, frame := (&sdk.Call{Seed: seed}).Rand(), raster.WholeFrame(64, 64)
		f, mask := raster.NewField(raster.Lattice{Frame: frame, Cell: 1}, 3), raster.Mask{Frame: frame}
		for cell := range f.Cells() {
			v := f.Vector(cell)
			v[0], v[1], v[2] = random.Float32(), random.Float32(), random.Float32()
			mask.Labels = append(mask.Labels, (uint8(2*v[0])+uint8(2*v[2]))%2)
		}
		return sdk.Example{Inputs: []raster.Field{f}, Mask: mask}
	}
	h, test := sdktest.New(t, Stage, sdktest.Config{Options: `{"trees":16}`, Classes: 3}), board(2)
	if err := h.Fit([]sdk.Example{board(1)}, nil); err != nil {
		t.Fatal(err)
	}
	out, err := h.Field(test.Inputs...)
	if err != nil {
		t.Fatal(err)
	}
	wrong := 0
	for cell, label := range test.Mask.Labels {
		logs := out.Vector(cell)
		if logs[label] != slices.Max(logs) {
			wrong++
		}
		if math.IsInf(float64(logs[2]), 0) {
			t.Fatal("a class that was never seen is impossible")
		}
	}
	if wrong > out.Cells()/25 {
		t.Errorf("%d of %d cells are wrong", wrong, out.Cells())
	}
}
