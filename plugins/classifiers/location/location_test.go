package location

import (
	"fmt"
	"slices"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

func TestPreferenceGrowsWithTheImagesThatShowIt(t *testing.T) {
	skyOverGrass := raster.Mask{Frame: raster.WholeFrame(32, 32), Labels: append(make([]uint8, 512), slices.Repeat([]uint8{1}, 512)...)}
	var before float32
	for _, images := range []int{5, 6, 200} {
		var train []sdk.Example
		for i := range images {
			train = append(train, sdk.Example{Name: fmt.Sprint(i), Mask: skyOverGrass})
		}
		h := sdktest.New(t, Stage, sdktest.Config{})
		if err := h.Fit(train, nil); err != nil {
			t.Fatal(err)
		}
		out, err := h.Field(sdktest.NewScene(1, 50, 90, 2).Image)
		if err != nil {
			t.Fatal(err)
		}
		top, bottom := out.Vector(0), out.Vector(out.Cells()-1)
		if images == 5 {
			if top[0] != top[1] {
				t.Errorf("the layout of %d images was learned: %v at the top", images, top)
			}
			continue
		}
		if top[0]-top[1] <= 2*before || bottom[1] <= bottom[0] {
			t.Errorf("%d images give %v at the top and %v at the bottom", images, top, bottom)
		}
		before = top[0] - top[1]
	}
}
