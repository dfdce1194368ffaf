package intensity

import (
	"strings"
	"testing"

	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/imageio"
	"github.com/potts/potts/sdk/raster"
)

func TestAnotherPixelSizeIsNamed(t *testing.T) {
	spaced := func(spacing raster.Spacing) *dataset.Example {
		pixels := make([]uint8, 16*16*2)
		for i := range pixels {
			pixels[i] = uint8(i % 200)
		}
		e := dataset.NewExample("a", &imageio.Image{Width: 16, Height: 16, Depth: 2, Bands: 1, Uint8: pixels}, make([]uint8, len(pixels)))
		e.Spacing = spacing
		return e
	}
	levels, err := Measure([]*dataset.Example{
		spaced(raster.Spacing{X: 0.5, Y: 0.5, Z: 2, Unit: "µm"}), spaced(raster.Spacing{}), spaced(raster.Spacing{X: 600, Y: 600, Z: 2000, Unit: "nm"}),
	}, 1)
	if err != nil {
		t.Fatal(err)
	}
	for spacing, want := range map[raster.Spacing]string{
		{}: "",
		{X: 0.0007, Y: 0.0007, Z: 0.0025, Unit: "mm"}: "",
		{X: 1.8, Y: 1.8, Z: 2, Unit: "µm"}:            "its pixels are about 3.0 times larger than in the training images",
		{X: 0.5, Y: 0.5, Z: 0.5, Unit: "µm"}:          "its slices are about 4.0 times closer together than in the training images",
	} {
		e := spaced(spacing)
		whole, _ := e.Image()
		scale, err := levels.For(e, whole)
		if got := strings.Join(scale.Unlike, "; "); got != want || err != nil {
			t.Errorf("%v gives %q, %v", spacing, got, err)
		}
	}
}
