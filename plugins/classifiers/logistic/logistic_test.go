package logistic

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// gaussians has three classes, in the ratio 4:1:1, whose first channel is a unit
// Gaussian about the label, stretched and shifted. The second is nearly a copy of
// it, and the others are constant.
func gaussians(channels int) sdk.Example {
	random, frame := rand.New(rand.NewPCG(1, 2)), raster.WholeFrame(120, 100)
	in, mask := raster.NewField(raster.Lattice{Frame: frame, Cell: 1}, channels), raster.Mask{Frame: frame, Labels: make([]uint8, frame.Pixels())}
	for pixel := range mask.Labels {
		mask.Labels[pixel] = uint8(max(0, pixel%6-3))
		x := float32(mask.Labels[pixel]) + float32(random.NormFloat64())
		in.Vector(pixel)[0], in.Vector(pixel)[1] = 1000+50*x, x+0.01*random.Float32()
	}
	return sdk.Example{Inputs: []raster.Field{in}, Mask: mask}
}

func TestItFindsThePosterior(t *testing.T) {
	for _, c := range []struct {
		options  string
		channels int
		prior    [3]float64
	}{
		{`{"balance": 0}`, 3, [3]float64{4, 1, 1}},
		{`{"balance": 0.5}`, 3, [3]float64{2, 1, 1}},
		{`{"balance": 1}`, mostDecorrelated + 1, [3]float64{1, 1, 1}},
	} {
		example, h := gaussians(c.channels), sdktest.New(t, Stage, sdktest.Config{Options: c.options, Classes: 3})
		if err := h.Fit([]sdk.Example{example}, nil); err != nil {
			t.Fatal(err)
		}
		out, err := h.Field(example.Inputs...)
		if err != nil {
			t.Fatal(err)
		}
		for pixel := range 200 {
			x, total := float64(example.Inputs[0].Vector(pixel)[1]), 0.0
			joint := c.prior
			for class := range joint {
				joint[class] *= math.Exp(-math.Pow(x-float64(class), 2) / 2)
				total += joint[class]
			}
			for class, log := range out.Vector(pixel) {
				if got, want := math.Exp(float64(log)), joint[class]/total; math.Abs(got-want) > 0.04 {
					t.Fatalf("%s: class %d at x = %.2f has probability %.3f, want %.3f", c.options, class, x, got, want)
				}
			}
		}
	}
}
