package gmm

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestItComparesLikelihoods(t *testing.T) {
	// Class 0 is a unit Gaussian at 0 and is three times as common. Class 1 is two of them, at ±3. Class 2 never occurs.
	random, frame := rand.New(rand.NewPCG(1, 2)), raster.WholeFrame(160, 100)
	in, mask := raster.NewField(raster.Lattice{Frame: frame, Cell: 1}, 1), raster.Mask{Frame: frame, Labels: make([]uint8, frame.Pixels())}
	for pixel := range mask.Labels {
		mask.Labels[pixel] = uint8(pixel % 4 / 3)
		in.Data[pixel] = float32(random.NormFloat64()) + float32(mask.Labels[pixel])*float32(6*random.IntN(2)-3)
	}
	bell := func(x float32) float64 { return math.Exp(-float64(x*x) / 2) }
	for options, odds := range map[string]float64{`{"components": 2}`: 1, `{"components": 2, "balance": 0, "covariance": "diagonal"}`: 3} {
		h := sdktest.New(t, Stage, sdktest.Config{Options: options, Classes: 3})
		if err := h.Fit([]sdk.Example{{Inputs: []raster.Field{in}, Mask: mask}}, nil); err != nil {
			t.Fatal(err)
		}
		out, err := h.Field(in)
		if err != nil {
			t.Fatal(err)
		}
		for pixel, x := range in.Data[:500] {
			second := (bell(x-3) + bell(x+3)) / 2
			got, want := math.Exp(float64(out.Vector(pixel)[1])), second/(second+odds*bell(x))
			if math.Abs(got-want) > 0.06 || out.Vector(pixel)[2] != unseen {
				t.Fatalf("%s: x = %.2f gives %v; want probability %.3f for class 1", options, x, out.Vector(pixel), want)
			}
		}
	}
}
