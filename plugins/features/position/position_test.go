package position

import (
	"testing"

	"github.com/potts/potts/plugins/internal/stagetest"
	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, Stage, sdktest.Config{}) }

func TestATileKnowsItsPlaceInTheImage(t *testing.T) {
	tile := raster.Frame{X: 20, Y: 0, Width: 20, Height: 20, ImageWidth: 60, ImageHeight: 30}
	out, err := (&position{Cell: 20, Waves: 2}).Extract(&sdk.Call{Frame: tile}, nil)
	if err != nil {
		t.Fatal(err)
	}
	stagetest.Near(t, "halfway across and a third down", out.Data, []float32{0, 0.5, -1, -0.5}, 1e-6)
}
