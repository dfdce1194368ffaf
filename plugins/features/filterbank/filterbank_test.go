package filterbank

import (
	"math"
	"slices"
	"testing"

	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// centre returns the channels of the middle cell of a grey image of 3×3 cells of 24 pixels.
func centre(t *testing.T, grey func(x, y float64) float64) []float32 {
	image := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(72, 72), Cell: 1}, 1)
	for i := range image.Data {
		image.Data[i] = float32(grey(float64(i%72), float64(i/72)))
	}
	out, err := sdktest.New(t, Stage, sdktest.Config{Options: `{"cell":24}`}).Field(image)
	if err != nil || out.Channels != 47 {
		t.Fatalf("got %d channels and %v", out.Channels, err)
	}
	return out.Vector(4)
}

func TestStripesExciteTheirOwnAngle(t *testing.T) {
	for angle := range angles {
		sin, cos := math.Sincos(math.Pi * float64(angle) / angles)
		v := centre(t, func(x, y float64) float64 { return 0.5 + 0.3*math.Sin((x*cos+y*sin)/2) })
		texture := colourChannels + edgeChannels + 2
		for _, family := range [][2]int{{colourChannels + 4, 1}, {texture, 2}, {texture + 1, 2}, {texture + textureChannels, 2}, {texture + textureChannels + 1, 2}} {
			responses := make([]float32, angles)
			for i := range responses {
				responses[i] = v[family[0]+i*family[1]]
			}
			if slices.Index(responses, slices.Max(responses)) != angle {
				t.Errorf("stripes at angle %d give %v from channel %d", angle, responses, family[0])
			}
		}
	}
}

func TestCannyMarksAStepOnePixelWide(t *testing.T) {
	v := centre(t, func(x, _ float64) float64 { return min(max(x-35.3, 0.2), 0.8) })
	if got := v[colourChannels+3]; math.Abs(float64(got)-1.0/24) > 1e-6 {
		t.Errorf("edges cover %g of the cell", got)
	}
}

func TestEveryBandReachesAChannel(t *testing.T) {
	for _, bands := range []int{2, 3, 4, 12, 19, 20, 103} {
		stage := sdktest.New(t, Stage, sdktest.Config{Options: `{"cell":4}`})
		var dark []float32
		for lit := -1; lit < bands; lit++ {
			image := raster.NewField(raster.Lattice{Frame: raster.WholeFrame(4, 4), Cell: 1}, bands)
			for pixel := 0; lit >= 0 && pixel < image.Cells(); pixel++ {
				image.Vector(pixel)[lit] = 1
			}
			out, err := stage.Field(image)
			if want := min(max(44+bands, 47), 63); err != nil || out.Channels != want {
				t.Fatalf("%d bands gave %d channels, not %d, and %v", bands, out.Channels, want, err)
			}
			if lit < 0 {
				dark = slices.Clone(out.Data)
			} else if slices.Equal(out.Data, dark) {
				t.Errorf("band %d of %d changes nothing", lit+1, bands)
			}
		}
	}
}
