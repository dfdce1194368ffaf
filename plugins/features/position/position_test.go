package position

import (
	"slices"
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestAFewImagesGiveNoPosition(t *testing.T) {
	image := stagetest.Noise(1, 32, 32, 1, 1)
	example := stagetest.Example(func(_, _ int) int { return 0 }, image)
	for images, wantsBlank := range map[int]bool{5: true, 6: false} {
		h := stagetest.Fit(t, Stage, "", slices.Repeat([]sdk.Example{example}, images)...)
		if got := stagetest.Run(t, h, image).Data; (slices.Max(got) == 0) != wantsBlank {
			t.Errorf("%d images give %v", images, got)
		}
	}
}

func TestATileKnowsItsPlaceInTheImage(t *testing.T) {
	tile := raster.Frame{X: 20, Y: 0, Width: 20, Height: 20, ImageWidth: 60, ImageHeight: 30}
	out, err := (&position{Cell: 20, Waves: 2}).Extract(&sdk.Call{Frame: tile}, nil)
	if err != nil {
		t.Fatal(err)
	}
	stagetest.Near(t, "halfway across and a third down", out.Data, []float32{0, 0.5, -1, -0.5}, 1e-6)
}
