package quadtree

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/potts/potts/sdk"
	"github.com/potts/potts/sdk/raster"
	"github.com/potts/potts/sdk/sdktest"
)

// levelsForRings is the depth that auto gives to rings of a width, on a ground that is three times as wide.
func levelsForRings(t *testing.T, width int) int {
	const side = 128
	mask := raster.Mask{Frame: raster.WholeFrame(side, side), Labels: make([]uint8, side*side)}
	for pixel := range mask.Labels {
		if radius := math.Hypot(float64(pixel%side-60), float64(pixel/side-70)); int(radius)/width%4 == 0 {
			mask.Labels[pixel] = 1
		}
	}
	h := sdktest.New(t, Stage, sdktest.Config{Classes: 2})
	if err := h.Fit([]sdk.Example{{Inputs: []raster.Field{raster.NewField(raster.Lattice{Frame: mask.Frame, Cell: 4}, 2)}, Mask: mask}}, nil); err != nil {
		t.Fatal(err)
	}
	var options struct{ Levels int }
	if err := json.Unmarshal([]byte(h.Options()), &options); err != nil {
		t.Fatal(err)
	}
	return options.Levels
}

func TestThinnerObjectsGetMoreLevels(t *testing.T) {
	wide, narrow, thin := levelsForRings(t, 50), levelsForRings(t, 12), levelsForRings(t, 2)
	if wide > 5 || narrow <= wide || thin <= narrow {
		t.Errorf("rings of 50, 12 and 2 pixels get %d, %d and %d levels", wide, narrow, thin)
	}
}
